/* Which functions were inlined at each address of one unit of DWARF. Zeroed, there are none. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/spans.h"

struct inlined_call {
	Dwarf_Die entry;
	uint32_t caller; /* the call that this one was made in, which comes earlier; or NO_SPAN */
};

struct inlines {
	VEC(struct inlined_call) calls;
	struct spans spans; /* numbered as `calls` */
	VEC(Dwarf_Die) functions; /* that have code of their own */
	struct spans function_spans; /* made when first needed */
};

/* Adds the ranges of the code of @entry, but not those that the linker discarded. */
PP_MUST_USE struct pp_error *spans_add_entry(struct spans *spans, Dwarf_Die *entry,
					     uint32_t number);

/* After a failure, @inlines has what came before the damage. */
PP_MUST_USE struct pp_error *inlines_read(struct inlines *inlines, Dwarf_Die *unit);

/* The function that has the code at @address, or NULL. */
PP_MUST_USE struct pp_error *inlines_find_function(struct inlines *inlines, uint64_t address,
						   Dwarf_Die **function);

void inlines_fini(struct inlines *inlines);
