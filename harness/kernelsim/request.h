/* A perf system call as the program made it, and what the simulated kernel makes of it. */
#pragma once

#include "kernelsim/abi.h"

struct open_request {
	struct attr attr; /* zero beyond its size */
	bool has_unknown_tail; /* a byte beyond any release's attr is set */
	int pid, cpu, group_fd;
	uint64_t flags;
	unsigned group_counters; /* that the group has taken from a simulated PMU */
};

struct ioctl_request {
	int fd;
	uint32_t command;
	uint64_t argument;
};

/* Zeroed, it leaves the call to the real kernel. */
struct verdict {
	int errnum;
	const char *cause; /* of the refusal, for the log */
	bool is_from_pmu; /* so the real kernel's checks of privilege and target come first */
	bool takes_counter; /* of a simulated PMU: a quiet event stands in */
	bool is_ticking; /* or else the task clock, so that it counts and samples */
};

static inline struct verdict refusal(int errnum, const char *cause)
{
	return (struct verdict){ .errnum = errnum, .cause = cause };
}

static inline struct verdict pmu_refusal(int errnum, const char *cause)
{
	return (struct verdict){ .errnum = errnum, .cause = cause, .is_from_pmu = true };
}

static inline unsigned attr_precision(const struct attr *attr)
{
	return (attr->flags & FLAG_PRECISE) >> FLAG_PRECISE_SHIFT;
}
