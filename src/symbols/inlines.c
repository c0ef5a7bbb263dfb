#include "symbols/inlines.h"

#include <dwarf.h>

#include "base/limits.h"
#include "symbols/dwarf_file.h"

/* What is around an entry. */
struct scope {
	uint32_t call;
	unsigned nesting;
	bool has_code;
};

/* Linkers move what they discard to 0, or to the last addresses, where its end wraps round. */
static bool is_kept(Dwarf_Addr start, Dwarf_Addr end)
{
	return start && start < end;
}

struct pp_error *spans_add_entry(struct spans *spans, Dwarf_Die *entry, uint32_t number)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(entry, next, &base, &start, &end)) > 0) {
		if (is_kept(start, end))
			PP_TRY(spans_add(spans, start, end, number));
	}
	return next ? dwarf_damage() : NULL;
}

static bool has_code(Dwarf_Die *function)
{
	Dwarf_Addr base, start, end;

	return dwarf_ranges(function, 0, &base, &start, &end) > 0 && start;
}

/* NOLINTBEGIN(misc-no-recursion): MOST_INLINE_NESTING bounds it */

static struct pp_error *read_children(struct inlines *inlines, Dwarf_Die *parent,
				      struct scope scope);

static struct pp_error *read_entry(struct inlines *inlines, Dwarf_Die *entry, struct scope scope)
{
	switch (dwarf_tag(entry)) {
	case DW_TAG_inlined_subroutine:
		if (!scope.has_code)
			return NULL;
		PP_TRY(vec_push(&inlines->calls, (struct inlined_call){ *entry, scope.call }));
		scope.call = inlines->calls.count - 1;
		PP_TRY(spans_add_entry(&inlines->spans, entry, scope.call));
		return read_children(inlines, entry, scope);
	case DW_TAG_subprogram:
		/* Even one without code may define a lambda or a nested function that has some. */
		scope.has_code = has_code(entry);
		scope.call = NO_SPAN;
		if (scope.has_code)
			PP_TRY(vec_push(&inlines->functions, *entry));
		return read_children(inlines, entry, scope);
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return read_children(inlines, entry, scope);
	default:
		return NULL;
	}
}

static struct pp_error *read_children(struct inlines *inlines, Dwarf_Die *parent,
				      struct scope scope)
{
	Dwarf_Die child;
	int status;

	if (++scope.nesting > MOST_INLINE_NESTING)
		return pp_fail("its DWARF is nested more than %d deep", MOST_INLINE_NESTING);
	for (status = dwarf_child(parent, &child); !status;
	     status = dwarf_siblingof(&child, &child))
		PP_TRY(read_entry(inlines, &child, scope));
	return status < 0 ? dwarf_damage() : NULL;
}

/* NOLINTEND(misc-no-recursion) */

struct pp_error *inlines_read(struct inlines *inlines, Dwarf_Die *unit)
{
	struct pp_error *error = read_children(inlines, unit, (struct scope){ .call = NO_SPAN });

	spans_finish(&inlines->spans);
	return error;
}

struct pp_error *inlines_find_function(struct inlines *inlines, uint64_t address,
				       Dwarf_Die **function)
{
	struct spans *spans = &inlines->function_spans;
	struct pp_error *error = NULL;

	if (!spans->all.count) {
		for (uint32_t i = 0; i < inlines->functions.count && !error; i++)
			error = spans_add_entry(spans, &inlines->functions.items[i], i);
		spans_finish(spans);
	}

	uint32_t number = spans_find(spans, address);

	*function = number == NO_SPAN ? NULL : &inlines->functions.items[number];
	return error;
}

void inlines_fini(struct inlines *inlines)
{
	vec_fini(&inlines->functions);
	spans_fini(&inlines->function_spans);
	vec_fini(&inlines->calls);
	spans_fini(&inlines->spans);
}
