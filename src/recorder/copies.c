#include "recorder/copies.h"

#include "abi/attr.h"
#include "abi/stack_copy.h"
#include "base/clock.h"
#include "recorder/roles.h"
#include "unwind/unwind.h"

enum { PERF_DWARF_COPY_BYTES = 8 << 10, LEAST_COPY_BYTES = 8 << 10 };

/* How long a ring takes to fill if nobody drains it: what is asked for, and what will do. */
enum { AMPLE_RING_MS = 50, LEAST_RING_MS = 15, LEAST_RING_SAMPLES = 7 };

enum { MOST_RING_BYTES = 32 << 20 };

/* Small enough that a round is unwound while it is still in the cache. */
enum { MOST_ROUND_BYTES = 1 << 20 };

/* Samples a second on one CPU, for an event that goes by a count. Those come in bursts. */
enum { UNKNOWN_RATE = 20000 };

static void ask_of(struct event_spec *spec, const struct unwind_arch *arch, uint32_t size)
{
	event_spec_add_bits(spec, (struct attr_bits){ .sample_type = STACK_COPY_FIELDS });
	spec->attr.sample_regs_user = arch->sample_regs;
	spec->attr.sample_stack_user = size;
}

/* As perf does, whose unwinder reads its tables through mappings of data. */
static void ask_as_perf(struct event_specs *specs, struct event_spec *spec,
			const struct unwind_arch *arch, uint32_t size)
{
	spec->attr.sample_type |= STACK_COPY_FIELDS;
	spec->attr.flags |= PERF_ATTR_EXCLUDE_CALLCHAIN_USER;
	ask_of(spec, arch, size ?: PERF_DWARF_COPY_BYTES);
	vec_each(specs, other) {
		if (other->attr.flags & PERF_ATTR_MMAP)
			other->attr.flags |= PERF_ATTR_MMAP_DATA;
	}
}

static void tell_fallback(const struct notifier *notifier, const char *reason)
{
	if (reason)
		notify(notifier, NOTICE_WARNING, "call graphs follow frame pointers, as %s",
		       reason);
}

struct pp_error *copies_ask(struct event_specs *specs, const struct sampling *sampling,
			    const struct unwind_arch *arch, const struct notifier *notifier)
{
	const struct event_spec *sampler = NULL;
	const char *obstacle = NULL;

	vec_each(specs, spec) {
		if (!spec->is_member)
			sampler = group_sole_sampler(spec, group_size(specs, spec));

		/* Readers make up the samples of the rest of its group from those of a sampler. */
		const struct event_terms *terms = &(sampler ?: spec)->terms;
		enum call_graph_mode mode = terms->call_graph ?: sampling->call_graph;
		uint32_t size = terms->copy_size ?: sampling->copy_size;

		if (!(spec->attr.sample_type & PERF_SAMPLE_CALLCHAIN) ||
		    sampling->unwound_mode == KERNEL_MODE)
			continue;
		if (mode == CALL_GRAPH_DWARF && !arch)
			return pp_remedy(pp_fail("pprof unwinds stacks only on x86-64 and arm64"),
					 "use --call-graph fp");
		if (mode == CALL_GRAPH_DWARF)
			ask_as_perf(specs, spec, arch, size);
		if (mode != CALL_GRAPH_AUTO || (sampler && spec != sampler))
			continue;
		spec->terms.copy_size = size;
		if (!arch)
			obstacle = "pprof unwinds stacks only on x86-64 and arm64";
		else if (spec->attr.flags & PERF_ATTR_WRITE_BACKWARD)
			obstacle = "copies of the stack would crowd out the history in rings that "
				   "overwrite";
		else
			ask_of(spec, arch, size ?: MOST_STACK_COPY_BYTES);
	}
	tell_fallback(notifier, obstacle);
	return NULL;
}

/* Of samples with copies, each second, on a CPU that is busy. */
static uint64_t rate_of(const struct perf_event_attr *attr)
{
	if (!attr->sample_stack_user || !attr->sample_period)
		return 0;
	if (attr->flags & PERF_ATTR_FREQ)
		return attr->sample_period;
	return attr_is_clock(attr) ? NS_PER_SECOND / attr->sample_period + 1 : UNKNOWN_RATE;
}

/* What a ring needs for the copies of @milliseconds, and for a few in any case. */
static uint64_t room_for(const struct event_specs *specs, unsigned milliseconds)
{
	uint64_t each_second = 0, largest = 0;

	vec_each(specs, spec) {
		each_second += rate_of(&spec->attr) * spec->attr.sample_stack_user;
		largest = MAX_OF(largest, (uint64_t)spec->attr.sample_stack_user);
	}
	return MAX_OF(each_second * milliseconds / 1000, LEAST_RING_SAMPLES * largest);
}

size_t copies_ring_size(const struct event_specs *specs)
{
	uint64_t ample = room_for(specs, AMPLE_RING_MS);
	size_t size = MOST_RING_BYTES;

	while (size && size / 2 >= ample)
		size /= 2;
	return size;
}

/* Whether its samples are unwound while recording, so that the copies are not stored. */
static bool event_is_unwound(const struct event_spec *spec)
{
	return spec->attr.sample_type & spec->added.sample_type & PERF_SAMPLE_STACK_USER;
}

static bool is_ours_to_size(const struct event_spec *spec)
{
	return event_is_unwound(spec) && !spec->terms.copy_size;
}

static bool halve_copies(struct event_specs *specs)
{
	bool has_halved = false;

	vec_each(specs, spec) {
		uint32_t *size = &spec->attr.sample_stack_user;

		if (!is_ours_to_size(spec) || *size <= LEAST_COPY_BYTES)
			continue;
		*size = BIT(63 - __builtin_clzll(*size - 1)); /* the next power of two down */
		has_halved = true;
	}
	return has_halved;
}

/* The kernel's own choice, at half full, leaves too little time. */
static bool set_wakeups(struct event_specs *specs, size_t ring_size)
{
	uint32_t watermark = MIN_OF(ring_size / 4, (size_t)MOST_ROUND_BYTES);
	bool has_copies = room_for(specs, 0);
	bool is_changed = false;

	vec_each(specs, spec) {
		uint32_t present = spec->attr.wakeup_watermark;

		if (spec->stays_enabled || (present ? present <= watermark : !has_copies))
			continue;
		spec->attr.flags |= PERF_ATTR_WATERMARK;
		spec->attr.wakeup_watermark = watermark;
		is_changed = true;
	}
	return is_changed;
}

struct pp_error *copies_fit(struct event_specs *specs, size_t ring_size,
			    const struct notifier *notifier, bool *is_changed)
{
	const char *obstacle = NULL;
	bool has_halved = false;

	while (room_for(specs, LEAST_RING_MS) > ring_size && halve_copies(specs))
		has_halved = true;
	vec_each(specs, spec) {
		size_t size = spec->attr.sample_stack_user;

		if (is_ours_to_size(spec) && size * LEAST_RING_SAMPLES > ring_size) {
			obstacle =
				"the rings are too small for copies of the stack: use a larger -m";
			attr_drop_stack_copies(&spec->attr);
		} else if (size > ring_size / 2) {
			return pp_remedy(
				pp_fail("%s: rings of %zu KiB are too small for stack copies "
					"of %zu bytes",
					spec->name, ring_size >> 10, size),
				"use a larger -m, or a smaller size with --call-graph");
		}
	}
	tell_fallback(notifier, obstacle);
	*is_changed = set_wakeups(specs, ring_size) || has_halved || obstacle;
	return NULL;
}

void copies_announce(const struct event_specs *specs, const struct notifier *notifier)
{
	vec_each(specs, spec) {
		if (!is_ours_to_size(spec) || spec->attr.sample_stack_user == MOST_STACK_COPY_BYTES)
			continue;
		notify(notifier, NOTICE_INFO,
		       "unwinding %u KiB of each stack, as the rings allow; for more, sample less "
		       "often, or raise -m and 'ulimit -l'",
		       spec->attr.sample_stack_user >> 10);
		return;
	}
}

struct perf_event_attr event_stored_attr(const struct event_spec *spec)
{
	struct perf_event_attr attr = spec->attr;

	if (event_is_unwound(spec)) {
		attr_drop_stack_copies(&attr);
		attr.sample_max_stack = UNWIND_MOST_ENTRIES; /* the kernel's limit does not hold */
	}
	return attr;
}
