#include "symbols/dwarf_sections.h"

#include <endian.h>
#include <errno.h>
#include <libdeflate.h>
#include <stdio.h>
#include <zstd.h>

#include "base/limits.h"

enum { COMPRESSED_BY_ZSTD = 2 }; /* <elf.h> has it from glibc 2.37 */
enum { NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB };
enum { NAME_SIZE = 24 };

/* The file that is made in memory has this array as its table of names. */
static const char names[DEBUG_SECTION_COUNT + 1][NAME_SIZE] = {
	[DEBUG_LINE] = ".debug_line",	      [DEBUG_INFO] = ".debug_info",
	[DEBUG_ABBREV] = ".debug_abbrev",     [DEBUG_STR] = ".debug_str",
	[DEBUG_LINE_STR] = ".debug_line_str", [DEBUG_STR_OFFSETS] = ".debug_str_offsets",
	[DEBUG_ADDR] = ".debug_addr",	      [DEBUG_RANGES] = ".debug_ranges",
	[DEBUG_RNGLISTS] = ".debug_rnglists", [DEBUG_ALT_LINK] = ".gnu_debugaltlink",
	[DEBUG_CU_INDEX] = ".debug_cu_index", [DEBUG_SECTION_COUNT] = ".shstrtab",
};

struct part {
	struct cursor stored;
	uint32_t compression; /* 0 for none */
	uint64_t size; /* if it is compressed */
};

static void inflater_cleanup(struct libdeflate_decompressor **inflater)
{
	libdeflate_free_decompressor(*inflater);
}

struct pp_error *dwarf_damage(void)
{
	return pp_fail("its DWARF is damaged: %s", dwarf_errmsg(-1));
}

static Elf_Scn *find_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	char split[2 * NAME_SIZE], old[2 * NAME_SIZE];

	snprintf(split, sizeof(split), "%.*s.dwo", NAME_SIZE, name);
	snprintf(old, sizeof(old), ".z%.*s", NAME_SIZE, name + 1);
	return elf_file_section(file, name, header) ?: elf_file_section(file, split, header) ?: elf_file_section(file, old, header);
}

/* A .zdebug section starts with "ZLIB" and its size. */
static void read_gnu_header(struct part *part)
{
	struct cursor bytes = part->stored;
	const char *magic = cursor_take(&bytes, 4);
	uint64_t size;

	cursor_copy(&bytes, &size, sizeof(size));
	if (!bytes.overrun && !memcmp(magic, "ZLIB", 4))
		*part = (struct part){ bytes, ELFCOMPRESS_ZLIB, be64toh(size) };
}

/* False if the section is damaged. One that is absent is left as it is. */
static bool find_part(const struct elf_file *file, const char *name, struct part *part)
{
	GElf_Shdr header;
	GElf_Chdr packing;
	Elf_Scn *section = find_section(file, name, &header);

	if (!section || header.sh_type == SHT_NOBITS)
		return true;
	if (header.sh_flags & SHF_COMPRESSED) {
		if (!gelf_getchdr(section, &packing) || !packing.ch_type)
			return false;
		*part = (struct part){ elf_file_bytes(file, header.sh_offset, header.sh_size),
				       packing.ch_type, packing.ch_size };
		cursor_take(&part->stored, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
	} else {
		/* Not the file's bytes: another user of libdw may have had it inflated. */
		const Elf_Data *data = elf_getdata(section, NULL);

		if (!data)
			return false;
		part->stored = cursor_over(data->d_buf, data->d_size, false);
		if (!strncmp(elf_file_section_name(file, &header), ".z", 2))
			read_gnu_header(part);
	}
	return !part->compression || part->size / MOST_DWARF_EXPANSION < cursor_left(&part->stored);
}

/* libdeflate is over twice as fast as zlib, and most reports wait for the C library's DWARF. */
static bool inflate_part(const struct part *part, uint8_t *to)
{
	size_t stored_size = cursor_left(&part->stored), size = part->size;

	if (part->compression == COMPRESSED_BY_ZSTD)
		return ZSTD_decompress(to, size, part->stored.at, stored_size) == size;

	PP_AUTO(inflater)
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();

	return inflater && part->compression == ELFCOMPRESS_ZLIB &&
	       libdeflate_zlib_decompress(inflater, part->stored.at, stored_size, to, size, NULL) ==
		       LIBDEFLATE_SUCCESS;
}

static bool read_section(struct dwarf_sections *sections, const struct elf_file *file, size_t index)
{
	struct part part = { .stored = cursor_over(NULL, 0, false) };

	if (!find_part(file, names[index], &part))
		return false;
	if (part.compression) {
		uint8_t *bytes = sections->inflated[index] = malloc(part.size ?: 1);

		if (!bytes || !inflate_part(&part, bytes))
			return false;
		part.stored = cursor_over(bytes, part.size, false);
	}
	part.stored.swapped = file->header.e_ident[EI_DATA] != NATIVE_ORDER;
	sections->bytes[index] = part.stored;
	return true;
}

struct pp_error *dwarf_sections_read(struct dwarf_sections *sections, const struct elf_file *file,
				     bool with_lines)
{
	for (size_t i = DEBUG_LINE + !with_lines; i < DEBUG_SECTION_COUNT; i++) {
		errno = 0;
		if (!read_section(sections, file, i))
			return errno == ENOMEM ? pp_out_of_memory()
					       : pp_fail("its DWARF is damaged: cannot unpack %s",
							 names[i]);
	}
	return NULL;
}

static bool add_section(Elf *elf, size_t name, uint32_t type, struct cursor bytes)
{
	GElf_Shdr header = { name * NAME_SIZE, type, .sh_size = cursor_left(&bytes) };
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data)
		return false;
	data->d_buf = (void *)bytes.at;
	data->d_size = header.sh_size;
	return gelf_update_shdr(section, &header);
}

struct pp_error *dwarf_sections_begin(struct dwarf_sections *sections, const struct elf_file *file)
{
	GElf_Ehdr header = file->header;
	Elf *elf = sections->elf = elf_clone(file->elf, ELF_C_EMPTY);

	header.e_shstrndx = 1;
	if (!gelf_newehdr(elf, gelf_getclass(file->elf)) || !gelf_update_ehdr(elf, &header) ||
	    !add_section(elf, DEBUG_SECTION_COUNT, SHT_STRTAB,
			 cursor_over(names, sizeof(names), false)))
		return pp_out_of_memory();
	for (size_t i = 0; i < DEBUG_CU_INDEX; i++) {
		if (cursor_left(&sections->bytes[i]) &&
		    !add_section(elf, i, SHT_PROGBITS, sections->bytes[i]))
			return pp_out_of_memory();
	}
	sections->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	return sections->dwarf ? NULL : dwarf_damage();
}

void dwarf_sections_fini(struct dwarf_sections *sections)
{
	dwarf_end(sections->dwarf);
	elf_end(sections->elf);
	array_each(sections->inflated, bytes)
		free(*bytes);
	*sections = (struct dwarf_sections){};
}
