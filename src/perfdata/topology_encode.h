/* The CPU_TOPOLOGY and NUMA_TOPOLOGY sections, made from sysfs. pprof itself reads neither. */
#pragma once

#include "base/out.h"
#include "host/host.h"

/* @cpu_count is that of the NRCPUS section, by which a reader sizes this one. */
PP_MUST_USE struct pp_error *cpu_topology_encode(struct out *out, const struct host *host,
						 uint32_t cpu_count);

/* Appends nothing under a kernel without NUMA. */
PP_MUST_USE struct pp_error *numa_topology_encode(struct out *out, const struct host *host);
