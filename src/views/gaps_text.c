#include "views/gaps_text.h"

#include <inttypes.h>

#include "views/cuts_text.h"

static const struct {
	const char *title, *meaning;
} descriptions[GAP_COUNT] = {
	[GAP_LOST_SAMPLES] = { "Lost Samples", "the kernel could not deliver them" },
	[GAP_LOST_RECORDS] = { "Lost Records",
			       "a ring was full: record with a larger -m or a lower -F" },
	[GAP_THROTTLES] = { "Throttles", "the kernel paused sampling: record with a lower -F" },
	[GAP_UNKNOWN_IDS] = { "Unknown IDs", "samples of no event in the recording, left out" },
	[GAP_UNKNOWN_RECORDS] = { "Unknown Records",
				  "of types that pprof does not know, stepped over" },
	[GAP_MALFORMED_RECORDS] = { "Malformed Records", "not the size of their fields, left out" },
	[GAP_LATE_RECORDS] = { "Late Records", "stored too late to be put in time order" },
	[GAP_INVALID_CHAINS] = { "Invalid Call Chains", "their samples count without callers" },
	[GAP_MISSING_USER_STACKS] = { "Missing User Stacks",
				      "the thread ended, or the recording did, before their deferred chains" },
	[GAP_CUT_STACKS] = { "Cut Stacks", "their outer callers are unknown" },
	[GAP_KERNEL_SKID] = { "Kernel Skid",
			      "user-space events whose interrupt came after the thread had entered the kernel" },
	[GAP_UNDECODED_TRACES] = { "Undecoded Traces",
				   "pprof does not decode hardware traces; --no-itrace hides this" },
	[GAP_UNDECODED_TRACEPOINTS] = { "Undecoded Tracepoints",
					"the recording has no format that fits them" },
};

static void describe(struct out *out, const struct gaps *gaps, enum gap gap, const char *newline)
{
	out_printf(out, "%s: %" PRIu64 " (%s)", descriptions[gap].title, gaps->counts[gap],
		   descriptions[gap].meaning);
	if (gap == GAP_CUT_STACKS)
		cuts_write(out, gaps, newline);
}

void gaps_write(struct out *out, const struct gaps *gaps)
{
	out_printf(out, "#\n# Total Lost Samples: %" PRIu64 "\n", gaps->counts[GAP_LOST_SAMPLES]);
	for (enum gap gap = 0; gap < GAP_COUNT; gap++) {
		if (gap != GAP_LOST_SAMPLES && gaps->counts[gap]) {
			out_string(out, "# Total ");
			describe(out, gaps, gap, "\n#  ");
			out_char(out, '\n');
		}
	}
	out_string(out, "#\n");
}

bool gap_is_routine(const struct gaps *gaps, enum gap gap)
{
	enum { HANDFUL = 20 };

	if (gap == GAP_KERNEL_SKID)
		return true;
	return gap == GAP_CUT_STACKS && gaps->cuts.count == 1 &&
	       gaps->cuts.items[0].reason == WALK_NO_COPY &&
	       gaps->counts[gap] <= MAX_OF((uint64_t)HANDFUL, gaps->stacks / 100);
}

void gaps_warn(const struct notifier *notifier, const struct gaps *gaps)
{
	for (enum gap gap = 0; gap < GAP_COUNT; gap++) {
		PP_AUTO(out) struct out text = {};

		if (!gaps->counts[gap])
			continue;
		describe(&text, gaps, gap, "\n");
		notify(notifier, gap_is_routine(gaps, gap) ? NOTICE_DETAIL : NOTICE_WARNING, "%.*s",
		       (int)text.size, text.bytes ?: "");
	}
}
