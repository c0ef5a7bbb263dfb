#include "profile/hybrid.h"

#include "base/text.h"
#include "profile/namesakes.h"

/* What follows the PMU in a name like "cpu_atom/cycles/u"; NULL if that is no kind of core. */
static const char *after_core_pmu(const struct features *features, const char *name)
{
	size_t length = strcspn(name, "/");
	bool is_core = starts_with(name, "cpu_") || starts_with(name, "armv");

	vec_each(&features->hybrid_pmus, pmu)
		is_core |= strlen(pmu->name) == length && starts_with(name, pmu->name);
	return is_core && name[length] ? name + length + 1 : NULL;
}

/* "cycles/u" becomes "cycles:u". */
static struct pp_error *name_whole(struct event_table *events, uint32_t whole, const char *what)
{
	PP_AUTO(heap) char *name = strdup(what);

	if (!name)
		return pp_out_of_memory();

	char *slash = strrchr(name, '/');

	if (slash)
		*slash = slash[1] ? ':' : '\0';
	return event_table_rename(events, whole, name);
}

struct pp_error *hybrid_merge_build(struct hybrid_merge *merge, const struct event_table *parts,
				    const struct features *features)
{
	PP_AUTO(namesakes) struct namesakes namesakes = {}; /* with a list for each PMU */
	PP_AUTO(intern) struct intern pmus = {};

	vec_each(&parts->events, part) {
		const char *what = after_core_pmu(features, part->name);
		uint32_t index = part - parts->events.items, whole = index, pmu;
		struct perf_event_attr attr = part->attr;

		if (what) {
			PP_TRY(intern_add(&pmus, part->name, what - part->name, &pmu));
			PP_TRY(namesakes_add(&namesakes, pmu, what, strlen(what), index, &whole));
		}
		if (whole != index) {
			attr.type = PERF_TYPE_SOFTWARE;
			attr.config = PERF_COUNT_SW_DUMMY;
			PP_TRY(name_whole(&merge->events, whole, what));
		}
		PP_TRY(event_table_add(&merge->events, &attr, part->name));
		PP_TRY(vec_push(&merge->whole_of, whole));
	}
	return NULL;
}

void hybrid_merge_fini(struct hybrid_merge *merge)
{
	event_table_fini(&merge->events);
	vec_fini(&merge->whole_of);
}
