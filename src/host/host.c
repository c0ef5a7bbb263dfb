#include "host/host.h"

#include <glob.h>

#include "base/file.h"
#include "base/format.h"
#include "base/out.h"
#include "base/text.h"

struct pp_error *host_path(const struct host *host, char **path, const char *format, ...)
{
	PP_AUTO(heap) char *inner = FORMAT_ARGUMENTS(format);

	return inner ? format_string(path, "%s%s", host->root, inner) : pp_out_of_memory();
}

struct pp_error *host_read(const struct host *host, char **text, const char *format, ...)
{
	PP_AUTO(heap) char *inner = FORMAT_ARGUMENTS(format);
	PP_AUTO(heap) char *path = NULL;

	if (!inner)
		return pp_out_of_memory();
	PP_TRY(format_string(&path, "%s%s", host->root, inner));
	return file_read(path, text, NULL);
}

/* The root is a path, whatever characters it has. */
static struct pp_error *pattern_on(const struct host *host, const char *inner, char **pattern)
{
	PP_AUTO(out) struct out text = {};

	for (const char *letter = host->root; *letter; letter++)
		out_printf(&text, "%s%c", strchr("*?[\\", *letter) ? "\\" : "", *letter);
	out_string(&text, inner);
	return out_take_string(&text, pattern);
}

struct pp_error *host_glob(const struct host *host, struct names *paths, const char *format, ...)
{
	PP_AUTO(heap) char *inner = FORMAT_ARGUMENTS(format);
	PP_AUTO(heap) char *pattern = NULL;
	__attribute__((cleanup(globfree))) glob_t found = {};

	if (!inner)
		return pp_out_of_memory();
	PP_TRY(pattern_on(host, inner, &pattern));
	if (glob(pattern, 0, NULL, &found) == GLOB_NOSPACE)
		return pp_out_of_memory();
	for (size_t i = 0; i < found.gl_pathc; i++)
		PP_TRY(names_add(paths, found.gl_pathv[i] + strlen(host->root)));
	return NULL;
}

int64_t host_sysctl(const struct host *host, const char *name, int64_t otherwise)
{
	PP_AUTO(heap) char *text = NULL;
	PP_AUTO(pp_error)
	struct pp_error *error = host_read(host, &text, "/proc/sys/kernel/%s", name);

	return error ? otherwise : strtoll(text, NULL, 10);
}

const char *keyed_value(const char *text, const char *key)
{
	for (const char *line = text; *line; line += strspn(line, "\n")) {
		if (starts_with(line, key)) {
			const char *rest = line + strlen(key);

			rest += strspn(rest, " \t");
			if (*rest == ':')
				return rest + 1 + strspn(rest + 1, " \t");
		}
		line = strchrnul(line, '\n');
	}
	return NULL;
}
