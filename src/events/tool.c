#include "events/tool.h"

#include <string.h>

const struct tool_event_text tool_events[TOOL_EVENT_END] = {
	[TOOL_DURATION_TIME] = { "duration_time", "ns", "time on the wall clock" },
	[TOOL_USER_TIME] = { "user_time", "ns", "CPU time spent in user mode" },
	[TOOL_SYSTEM_TIME] = { "system_time", "ns", "CPU time spent in the kernel" },
	[TOOL_HAS_PMEM] = { "has_pmem", NULL, "1 if the firmware describes persistent memory" },
	[TOOL_NUM_CORES] = { "num_cores", NULL, "cores that have a CPU online" },
	[TOOL_NUM_CPUS] = { "num_cpus", NULL, "the highest CPU that is present, plus one" },
	[TOOL_NUM_CPUS_ONLINE] = { "num_cpus_online", NULL, "CPUs that are online" },
	[TOOL_NUM_DIES] = { "num_dies", NULL, "dies that have a CPU online" },
	[TOOL_NUM_PACKAGES] = { "num_packages", NULL, "packages that have a CPU online" },
	[TOOL_SLOTS] = { "slots", NULL, "operations that an Arm core can issue in a cycle" },
	[TOOL_SMT_ON] = { "smt_on", NULL, "1 if cores run more than one thread each" },
	[TOOL_SYSTEM_TSC_FREQ] = { "system_tsc_freq", NULL,
				   "the rate of an Intel time stamp counter, in Hz" },
	[TOOL_CORE_WIDE] = { "core_wide", NULL, "1 if what is counted covers whole cores" },
	[TOOL_TARGET_CPU] = { "target_cpu", NULL, "1 if CPUs are counted, 0 if tasks are" },
};

enum tool_event tool_event_named(const char *name)
{
	for (enum tool_event event = TOOL_NONE + 1; event < TOOL_EVENT_END; event++) {
		if (!strcasecmp(tool_events[event].name, name))
			return event;
	}
	return TOOL_NONE;
}
