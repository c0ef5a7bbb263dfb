#include "symbols/dwarf_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "symbols/regular_file.h"
#include "symbols/search.h"

const char *dwarf_entry_text(Dwarf_Die *entry, unsigned attribute)
{
	Dwarf_Attribute value;

	return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &value));
}

static struct pp_error *begin(struct dwarf_sections *sections, const struct elf_file *file,
			      bool with_lines)
{
	return dwarf_sections_read(sections, file, with_lines)
		       ?: dwarf_sections_begin(sections, file);
}

/* A relative @name is one in the directory of @file. @path has PATH_MAX bytes. */
static void place_beside(const struct object_file *file, const char *name, char *path)
{
	PP_AUTO(heap) char *real = realpath(file->path, NULL);
	int directory = real && *name != '/' ? (int)(strrchr(real, '/') + 1 - real) : 0;

	snprintf(path, PATH_MAX, "%.*s%s", directory, real ?: "", name);
}

struct pp_error *dwarf_file_open(struct dwarf_file *dwarf, const struct object_file *file,
				 const struct symbol_options *options, bool with_lines)
{
	PP_AUTO(finding) struct finding shared = {};
	const char *name;
	const void *id;

	dwarf->file = file;
	PP_TRY(begin(&dwarf->own, &file->elf, with_lines));
	if (dwelf_dwarf_gnu_debugaltlink(dwarf->own.dwarf, &name, &id) <= 0)
		return NULL;
	search_shared_dwarf(&file->elf, file->path, options, &shared);
	if (!shared.file.elf)
		return pp_fail("part of its DWARF is in %s, which is missing or of another build",
			       name);
	dwarf->shared_file = elf_file_share(&shared.file);
	PP_TRY(begin(&dwarf->shared, &dwarf->shared_file, false));
	if (dwelf_dwarf_gnu_debugaltlink(dwarf->shared.dwarf, &name, &id) > 0)
		return pp_fail("its DWARF is damaged: the shared part refers to another");
	dwarf_setalt(dwarf->own.dwarf, dwarf->shared.dwarf);
	return NULL;
}

static bool is_special(const struct object_file *file, const char *name)
{
	char path[PATH_MAX];
	struct stat status;

	place_beside(file, name, path);
	return !stat(path, &status) && (!S_ISREG(status.st_mode) || !status.st_size);
}

/* libdw learns a file's directory only from an open descriptor, and binaries are held without. */
static Dwarf *begin_in_place(const struct object_file *file)
{
	PP_AUTO(fd) int fd = -1;
	struct stat status;
	PP_AUTO(pp_error)
	struct pp_error *error = regular_file_open_filled(file->path, &fd, &status);
	Dwarf *dwarf;

	if (error || status.st_ino != file->elf.inode)
		return NULL;
	dwarf = dwarf_begin(fd, DWARF_C_READ);
	elf_cntl(dwarf_getelf(dwarf), ELF_C_FDREAD);
	return dwarf;
}

static bool find_split(const Dwarf_Die *skeleton, Dwarf_Die *split)
{
	return !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) && split->cu;
}

static bool find_split_beside(struct dwarf_file *dwarf, Dwarf_Die *skeleton, Dwarf_Die *split)
{
	Dwarf_Die same;

	if (!dwarf->in_place)
		dwarf->in_place = begin_in_place(dwarf->file);
	if (!dwarf_offdie(dwarf->in_place, dwarf_dieoffset(skeleton), &same))
		return false;
	dwarf_setalt(dwarf->in_place, dwarf->shared.dwarf);
	return find_split(&same, split);
}

struct pp_error *dwarf_file_follow_split(struct dwarf_file *dwarf, Dwarf_Die *unit)
{
	const char *name = dwarf_entry_text(unit, DW_AT_dwo_name)
				   ?: dwarf_entry_text(unit, DW_AT_GNU_dwo_name);
	const char *directory = dwarf_entry_text(unit, DW_AT_comp_dir);
	char path[PATH_MAX];
	Dwarf_Die split = {};

	if (!name)
		return NULL;
	if (directory && *name != '/')
		snprintf(path, sizeof(path), "%s/%s", directory, name);
	else
		snprintf(path, sizeof(path), "%s", name);
	if (is_special(dwarf->file, name) || is_special(dwarf->file, path) ||
	    !(find_split(unit, &split) || find_split_beside(dwarf, unit, &split)))
		return pp_fail("part of its DWARF is in %s, which is missing or of another build",
			       path);
	*unit = split;
	return NULL;
}

void dwarf_file_fini(struct dwarf_file *dwarf)
{
	dwarf_end(PP_TAKE(dwarf->in_place));
	dwarf_sections_fini(&dwarf->own);
	dwarf_sections_fini(&dwarf->shared);
	elf_file_fini(&dwarf->shared_file);
}
