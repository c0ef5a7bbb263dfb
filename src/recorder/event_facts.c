#include "recorder/event_facts.h"

#include <errno.h>
#include <time.h>

#include "base/clock.h"
#include "host/pmu.h"

enum { CLOCK_DATA_VERSION = 1 };

static struct pp_error *add_groups(struct features *features, const struct event_specs *specs)
{
	vec_each(specs, spec) {
		if (spec->is_member)
			continue;

		struct group_description group = { spec->group_name ?: ANONYMOUS_GROUP,
						   spec - specs->items, group_size(specs, spec) };

		if (group.member_count == 1)
			continue;
		PP_TRY(vec_push(&features->groups, group));
		feature_set_add(&features->present, FEATURE_GROUP_DESC);
	}
	return NULL;
}

static struct pp_error *add_pmus(struct features *features, const struct host *host)
{
	PP_AUTO(pmus) struct pmus pmus = {};

	PP_TRY(pmus_read(host, &pmus));
	vec_each(&pmus, pmu) {
		const char *name = arena_strdup(&features->storage, pmu->name);

		if (!name)
			return pp_out_of_memory();
		PP_TRY(vec_push(&features->pmus, (struct pmu_mapping){ pmu->type, name }));
		feature_set_add(&features->present, FEATURE_PMU_MAPPINGS);
	}
	return NULL;
}

/* One moment on both clocks lets a reader give each sample its time of day. */
static struct pp_error *add_clock(struct features *features, clockid_t clock)
{
	struct timespec resolution, wall, now;

	if (clock_getres(clock, &resolution) || clock_gettime(CLOCK_REALTIME, &wall) ||
	    clock_gettime(clock, &now))
		return pp_errno(errno, "cannot read clock %d", clock);
	features->clock_resolution_ns = nanoseconds_in(resolution);
	features->clock_data.version = CLOCK_DATA_VERSION;
	features->clock_data.clockid = clock;
	features->clock_data.wall_ns = nanoseconds_in(wall);
	features->clock_data.clock_ns = nanoseconds_in(now);
	feature_set_add(&features->present, FEATURE_CLOCKID);
	feature_set_add(&features->present, FEATURE_CLOCK_DATA);
	return NULL;
}

struct pp_error *event_facts_collect(struct features *features, const struct host *host,
				     const struct event_specs *specs)
{
	const struct perf_event_attr *first = &specs->items[0].attr;

	if (first->flags & PERF_ATTR_USE_CLOCKID)
		PP_TRY(add_clock(features, first->clockid));
	vec_each(specs, spec) {
		if (attr_records_branches(&spec->attr))
			feature_set_add(&features->present, FEATURE_BRANCH_STACK);
	}
	PP_TRY(add_groups(features, specs));
	return add_pmus(features, host);
}
