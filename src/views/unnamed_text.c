#include "views/unnamed_text.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/unnamed.h"

enum { MOST_LISTED = 5 };

#define SYMFS_REMEDY "give --symfs a directory that holds the recorded one"

static const char *remedy_for(enum flaw_kind kind)
{
	switch (kind) {
	case FLAW_MISSING:
		return "install it, or " SYMFS_REMEDY;
	case FLAW_UNREADABLE:
		return "run as a user who can read it";
	case FLAW_NOT_A_BINARY:
	case FLAW_CHANGED:
	case FLAW_DAMAGED:
		return "record again, or " SYMFS_REMEDY;
	case FLAW_OVERWRITTEN:
		return "link it with --build-id, or remove the old file before writing the new";
	case FLAW_STRIPPED:
		return "install its -dbgsym or -debuginfo package, or build it without stripping";
	case FLAW_DEBUG_DAMAGED:
		return "install its debug file again";
	case FLAW_OTHER_VDSO:
		return "report under the kernel that was recorded, without --symfs";
	case FLAW_NO_JIT_MAP:
		return "have the runtime write one: node --perf-basic-prof, python -X perf, java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit";
	case FLAW_JIT_MAP_REFUSED:
		return "remove it and record again, or pass -f if it is a file that you trust";
	case FLAW_NO_KALLSYMS:
		return KALLSYMS_REMEDY;
	case FLAW_NONE:
	case FLAW_COUNT:
		break;
	}
	return NULL;
}

static void write_counts(struct out *out, const struct unnamed *unnamed)
{
	uint64_t first = unnamed->samples ?: unnamed->callers;

	out_printf(out, "# Missing Names: %s%" PRIu64 " sample%s",
		   unnamed->samples ? "" : "the callers of ", first, first == 1 ? "" : "s");
	if (unnamed->samples && unnamed->callers)
		out_printf(out, " and the callers of %" PRIu64, unnamed->callers);
}

static void write_cause(struct out *out, const struct objects *objects, const struct object *object)
{
	struct flaw flaw = objects_flaw(objects, object);
	const char *cause = flaw.kind ? flaw.detail : "no symbol covers these addresses";

	out_string(out, " in ");
	out_text(out, object->path);
	out_string(out, " (");
	if (starts_with(cause, object->path) && starts_with(cause + strlen(object->path), " is ")) {
		out_string(out, "it");
		cause += strlen(object->path);
	}
	out_text(out, cause);
	if (flaw.kind)
		out_printf(out, "; %s", remedy_for(flaw.kind));
	out_string(out, ")\n");
}

struct pp_error *unnamed_write(struct out *out, const struct profile *profile, bool lists_all)
{
	PP_AUTO(unnamed_list) struct unnamed_list list = {};
	size_t listed;

	PP_TRY(unnamed_list_build(&list, profile));
	listed = lists_all || list.all.count <= MOST_LISTED + 1 ? list.all.count : MOST_LISTED;
	for (size_t i = 0; i < listed; i++) {
		const struct unnamed *unnamed = &list.all.items[i];

		write_counts(out, unnamed);
		if (unnamed->object)
			write_cause(out, profile->frames->timeline->tasks.objects, unnamed->object);
		else if (profile->frames->timeline->gaps.counts[GAP_LOST_RECORDS])
			out_string(
				out,
				" in no known mapping (records were lost; record with a larger -m)\n");
		else
			out_string(out, " in no known mapping\n");
	}
	if (listed < list.all.count)
		out_printf(out,
			   "# Missing Names: fewer in each of %zu more files (-v lists them)\n",
			   list.all.count - listed);
	if (listed)
		out_string(out, "#\n");
	return NULL;
}
