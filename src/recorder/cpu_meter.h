/*
 * Measures the CPU time that a target uses while its events are enabled, to compare with the
 * samples. The scheduler's figures lose processes that nobody waits for, and those of an event lose
 * set-user-ID programs and the end of each exit, so the larger counts.
 */
#pragma once

#include "abi/cpu_account.h"
#include "capture/descriptors.h"
#include "capture/workload.h"
#include "events/tool_times.h"

enum { MAX_TIMED_EVENTS = 64 };

/* In nanoseconds, except `count`. */
struct cpu_usage {
	uint64_t elapsed;
	uint64_t own, tree; /* of the target's processes, and of those with their descendants */
	struct cpu_time modes; /* of the tree, to a tick */
	uint64_t stolen; /* from all CPUs by a hypervisor, which events count and cannot sample */
	uint64_t count, running; /* of the timed events */
};

/* What was measured during one file. */
struct cpu_measurement {
	struct cpu_usage usage;
	struct perf_event_attr attr; /* of the first timed event */
	bool is_timed; /* there is one */
	bool covers_tree; /* the target includes all threads and descendants of its processes */
	bool has_set_id; /* the kernel detached the events from a program */
};

/* What the samples of one file add up to. */
struct cpu_samples {
	uint64_t periods; /* of the timed events */
	uint64_t exits;
};

/* Set the first five fields, which are borrowed, and zero the rest. */
struct cpu_meter {
	const struct host *host;
	const struct target *target;
	const struct workload *workload;
	const struct event_specs *specs;
	struct descriptors *descriptors;

	struct id_set roots; /* the target's processes */
	bool is_on;
	struct cpu_usage last;
	struct cpu_measurement file;
};

/*
 * A bit for each event whose samples stand for the target's CPU time: the first clock or cycles
 * event, with its parts on a hybrid CPU.
 */
uint64_t cpu_timed_events(const struct event_specs *specs);

static inline bool cpu_event_is_timed(uint64_t timed_events, uint32_t event)
{
	return event < MAX_TIMED_EVENTS && timed_events & BIT(event);
}

/* Call it once the events are enabled, or just before the command's exec. */
PP_MUST_USE struct pp_error *cpu_meter_start(struct cpu_meter *meter);

/* Call it whenever events may have been enabled or disabled. */
PP_MUST_USE struct pp_error *cpu_meter_check_enabled(struct cpu_meter *meter);

/* Yields what was measured since the last call. */
PP_MUST_USE struct pp_error *cpu_meter_take(struct cpu_meter *meter,
					    struct cpu_measurement *measurement);

void cpu_meter_fini(struct cpu_meter *meter);

/*
 * A file ends a moment after it is measured. @surplus carries the time that was sampled in that
 * moment to the next file.
 */
struct cpu_account cpu_account_of(const struct cpu_measurement *measurement,
				  struct cpu_samples samples, uint64_t *surplus);
