#include "views/cuts_text.h"

#include "base/text.h"
#include "profile/profile.h"

enum { MOST_CAUSES_SHOWN = 5 };

static const char *const explanations[WALK_END_COUNT] = {
	[WALK_COPY_EXHAUSTED] =
		"are deeper than the copy: --call-graph auto,SIZE takes up to 64K, and frame pointers reach beyond",
	[WALK_NO_RULE] =
		"have neither unwind tables nor frame pointers to go on by: build that code with either",
	[WALK_BAD_CALLER] =
		"lead out of the code: its unwind tables are wrong, or it changes stacks",
	[WALK_NO_COPY] =
		"could not be copied by the kernel, as happens in exec, exit and page faults",
	[WALK_FOREIGN] = "are of an architecture that is not unwound: record with --call-graph fp",
	[WALK_NO_FILE] = "need the binary that was recorded: put it back, or pass --symfs",
	[WALK_NO_FRAME_POINTER] =
		"have no frame pointer to go on by: record with pprof's bare -g, which needs none",
	[WALK_DEPTH_LIMIT] =
		"are deeper than the kernel follows frame pointers: raise kernel.perf_event_max_stack",
	[WALK_DAMAGED_RULES] =
		"have unwind tables that are damaged: reinstall or rebuild that file",
	[WALK_OTHER_STACK] =
		"go on in another stack, which is not copied, as from a handler on an alternate signal stack",
	[WALK_LATE_REGISTERS] =
		"are precise samples, whose stack the CPU gives only later: record -e cycles, without :p",
	[WALK_UNSAVED_REGISTERS] =
		"end in code without frame pointers, and the kernel did not save the registers to unwind it",
};

static bool comes_before(const struct cut_stacks *a, const struct cut_stacks *b)
{
	return a->samples != b->samples ? a->samples > b->samples : a < b;
}

/* The first if @previous is NULL, and NULL after the last. */
static const struct cut_stacks *next_cause(const struct gaps *gaps,
					   const struct cut_stacks *previous)
{
	const struct cut_stacks *next = NULL;

	vec_each(&gaps->cuts, cause) {
		if ((!previous || comes_before(previous, cause)) &&
		    (!next || comes_before(cause, next)))
			next = cause;
	}
	return next;
}

void cuts_write(struct out *out, const struct gaps *gaps, const char *newline)
{
	uint64_t unexplained = gaps->counts[GAP_CUT_STACKS];
	const struct cut_stacks *cause = NULL;

	out_printf(out, ", %.2f%% of all", percent_of(unexplained, gaps->stacks));
	for (int i = 0; i < MOST_CAUSES_SHOWN && (cause = next_cause(gaps, cause)); i++) {
		out_printf(out, "%s%6.2f%% ", newline, percent_of(cause->samples, gaps->stacks));
		if (cause->object) {
			out_string(out, "end in ");
			out_text(out, cause->object->short_name);
			out_string(out, " and ");
		}
		out_string(out, explanations[cause->reason]);
		unexplained -= cause->samples;
	}
	if (unexplained)
		out_printf(out, "%s%6.2f%% have rarer causes", newline,
			   percent_of(unexplained, gaps->stacks));
}
