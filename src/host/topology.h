/* How this machine's CPUs are arranged in cores, dies, packages and nodes. */
#pragma once

#include "host/host.h"
#include "host/id_set.h"

enum topology_level { TOPOLOGY_CPU, TOPOLOGY_CORE, TOPOLOGY_DIE, TOPOLOGY_PACKAGE, TOPOLOGY_NODE };

/* Adds the CPUs that share one of them with @cpu, and that itself. */
PP_MUST_USE struct pp_error *topology_siblings(const struct host *host, int32_t cpu,
					       enum topology_level level, struct id_set *siblings);

/* How many of them have a CPU online. */
PP_MUST_USE struct pp_error *topology_count(const struct host *host, enum topology_level level,
					    uint64_t *count);

PP_MUST_USE struct pp_error *topology_has_smt(const struct host *host, bool *has_smt);

/* Whether @cpus has every sibling of each CPU in it. */
PP_MUST_USE struct pp_error *topology_is_whole_cores(const struct host *host,
						     const struct id_set *cpus, bool *is_whole);
