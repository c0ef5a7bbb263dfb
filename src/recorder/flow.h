/* How records get from the rings to the files: rounds, dumps and switches. For the main thread. */
#pragma once

#include "recorder/aux_set.h"
#include "recorder/context.h"
#include "recorder/lanes.h"
#include "recorder/rings.h"
#include "recorder/sink.h"

/* Its owner sets up the fields down to `sink`. The rest starts zeroed. */
struct flow {
	const struct host *host;
	const struct target *target;
	struct rings rings;
	struct aux_set aux;
	struct event_table events; /* as they are stored */
	struct event_table sampled_events; /* as the kernel has them, with all stack copies */
	struct off_cpu_options off_cpu;
	size_t history_size; /* for the events that are kept in memory; 0 if there are none */
	struct cpu_meter *meter; /* or NULL */
	struct sink *sink;

	struct resolver *resolver;
	struct lanes *lanes;
	struct task_context *context; /* NULL if there can be only one file, and no dump */
	bool only_dumps; /* once to a file, which needs only the task records of that dump */
	bool only_overwrites; /* likewise, and the dump is of backward rings */
	bool has_paused; /* while events were running */
	bool may_lack_tasks; /* a ring has overflowed since /proc was last read */
	uint64_t tasks_read_at; /* in seconds of the monotonic clock */
	struct cpu_measurement measured; /* for the file that is ending */
	struct out round, dump, scratch;
};

/* What may happen before the end. */
enum snapshots { NO_SNAPSHOTS, SNAPSHOTS_IN_ONE_FILE, SNAPSHOTS_SWITCH };

/* Takes @preamble, with which the first file starts. */
PP_MUST_USE struct pp_error *flow_start(struct flow *flow, enum snapshots snapshots,
					struct out *preamble);

/* Gives the output its name, and only then lets samples into it. Comes before all below. */
PP_MUST_USE struct pp_error *flow_commit(struct flow *flow);

/* Drains the main thread's forward rings, if that is worth while. */
PP_MUST_USE struct pp_error *flow_drain(struct flow *flow);

/* Stores all that any ring holds. With @switches, it then starts the next file. */
PP_MUST_USE struct pp_error *flow_snapshot(struct flow *flow, bool switches);

/* Measures the CPU time of the file that is about to end. */
PP_MUST_USE struct pp_error *flow_measure(struct flow *flow);

/* After flow_measure(), with the events disabled: stores the rest, and leaves the sink open. */
PP_MUST_USE struct pp_error *flow_stop(struct flow *flow);

void flow_fini(struct flow *flow);
