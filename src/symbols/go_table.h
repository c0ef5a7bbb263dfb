/* The table of functions that Go's runtime needs for its tracebacks, and so survives stripping. */
#pragma once

#include "symbols/elf_layout.h"
#include "symbols/symtab.h"

bool elf_file_has_go(const struct elf_file *file);

/* Adds the functions of a program built by Go 1.2 or later. What is damaged is left out. */
PP_MUST_USE struct pp_error *go_table_read(const struct elf_file *file,
					   const struct elf_layout *layout, struct symtab *table,
					   bool *is_damaged);
