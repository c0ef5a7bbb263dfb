#include "perfdata/directory.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/text.h"

int is_data_file(const struct dirent *entry)
{
	if (!starts_with(entry->d_name, "data"))
		return false;

	const char *suffix = entry->d_name + strlen("data");

	return !*suffix || (*suffix++ == '.' && *suffix && !suffix[strspn(suffix, "0123456789")]);
}

static struct pp_error *add_path(struct directory_files *files, const char *directory,
				 const char *name)
{
	char *path;

	if (!files->paths.count && strcmp(name, "data"))
		return NULL;
	PP_TRY(vec_reserve(&files->paths, 1));
	if (asprintf(&path, "%s%s%s", directory, ends_with(directory, "/") ? "" : "/", name) < 0)
		return pp_out_of_memory();
	files->paths.items[files->paths.count++] = path;

	struct stat status;

	/* An archive can bring a FIFO, which would never open, or a link to a device. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return pp_remedy(
			pp_fail("%s is not a plain file, as those of a recording are", path),
			"remove it, or copy the recording again");
	return NULL;
}

struct pp_error *directory_files_list(struct directory_files *files, const char *directory)
{
	PP_AUTO(heap) struct dirent **entries = NULL;
	int count = scandir(directory, &entries, is_data_file, versionsort);
	struct pp_error *error = NULL;

	if (count < 0)
		return pp_errno(errno, "cannot list %s", directory);
	for (int i = 0; i < count; i++) {
		error = pp_first_error(error, add_path(files, directory, entries[i]->d_name));
		free(entries[i]);
	}
	if (error || files->paths.count)
		return error;
	return pp_remedy(pp_fail("%s is a directory, and has no file named 'data' as a recording "
				 "would",
				 directory),
			 "name the recording itself with -i");
}

bool directory_files_find_gap(const struct directory_files *files, size_t written, size_t *number)
{
	for (*number = 0; *number + 1 < files->paths.count; ++*number)
		if (strtoull(strrchr(files->paths.items[*number + 1], '.') + 1, NULL, 10) > *number)
			return true;
	return *number < written;
}

void directory_files_fini(struct directory_files *files)
{
	vec_each(&files->paths, path)
		free(*path);
	vec_fini(&files->paths);
}
