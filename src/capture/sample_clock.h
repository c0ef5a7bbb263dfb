/* Relates the times in records to the calendar. By default they are on a clock of the kernel's own.
 */
#pragma once

#include <stdbool.h>

#include "abi/perf_event.h"
#include "base/clock.h"

/*
 * What to add to a time that @attr's records have now, to get nanoseconds since 1970. The kernel's
 * own clock drifts, so the answer ages. Returns false if it cannot be found.
 */
bool sample_clock_offset(const struct perf_event_attr *attr, uint64_t *offset);

/* By how much that answer may be wrong for a time @age ago. NTP changes rates by up to 500 ppm. */
static inline uint64_t sample_clock_drift(uint64_t age)
{
	return NS_PER_MILLISECOND + age / 2000;
}
