/*
 * The DWARF of one binary, with the further files that it refers to. Left to itself, libdw would
 * open whatever those references name, a FIFO too, and would not check that it belongs.
 */
#pragma once

#include "symbols/dwarf_sections.h"
#include "symbols/object_file.h"

/* A zeroed one is closed. */
struct dwarf_file {
	const struct object_file *file;
	struct dwarf_sections own, shared; /* dwz moves what several binaries have in common */
	struct elf_file shared_file;
	Dwarf *in_place; /* `own` again, if .dwo files had to be sought beside the binary */
};

/* Borrows @file. Without @with_lines, line tables may be left unread. */
PP_MUST_USE struct pp_error *dwarf_file_open(struct dwarf_file *dwarf,
					     const struct object_file *file,
					     const struct symbol_options *options, bool with_lines);

/* Replaces the skeleton of a split unit by the unit in its .dwo file, and leaves others alone. */
PP_MUST_USE struct pp_error *dwarf_file_follow_split(struct dwarf_file *dwarf, Dwarf_Die *unit);

/* NULL if @entry, and what it is an instance of, have no such attribute. */
const char *dwarf_entry_text(Dwarf_Die *entry, unsigned attribute);

void dwarf_file_fini(struct dwarf_file *dwarf);
