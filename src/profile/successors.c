#include "profile/successors.h"

#include "base/limits.h"
#include "symbols/short_name.h"

static bool bears(const struct strays *strays, const struct stray *stray, uint32_t name)
{
	return map_get(&strays->bearers, name, stray - strays->all.items) != MAP_ABSENT;
}

static struct pp_error *gather_functions(struct strays *strays, struct intern *names)
{
	PP_AUTO(map) struct map by_object = {};

	for (size_t i = 0; i < strays->all.count; i++)
		PP_TRY(map_put(&by_object, (uintptr_t)strays->all.items[i].object, 0, i));
	vec_each(&strays->frames->functions, function) {
		const struct object *object = strays->frames->all.items[function->frame].object;
		uint32_t index = map_get(&by_object, (uintptr_t)object, 0), name;

		if (index == MAP_ABSENT || !function->symbol)
			continue;
		PP_TRY(intern_add(names, function->symbol->name,
				  plain_name_length(function->symbol->name), &name));
		if (bears(strays, &strays->all.items[index], name))
			continue;
		PP_TRY(map_put(&strays->bearers, name, index, 0));
		PP_TRY(vec_push(&strays->all.items[index].functions, name));
	}
	return NULL;
}

static size_t count_borne(const struct strays *strays, const struct stray *stray,
			  const struct stray *namer)
{
	size_t count = 0;

	vec_each(&namer->functions, name)
		count += bears(strays, stray, *name);
	return count;
}

/* How many names they share: 0 if under half of the fewer, and the most for one build. */
static size_t likeness(const struct strays *missing, const struct stray *old,
		       const struct strays *newcomers, const struct stray *new)
{
	size_t fewer = MIN_OF(old->functions.count, new->functions.count);

	if (objects_are_one_build(old->object, new->object))
		return SIZE_MAX;
	if (old->object->kind != new->object->kind)
		return 0;

	size_t shared = fewer == old->functions.count ? count_borne(newcomers, new, old)
						      : count_borne(missing, old, new);

	return 2 * shared >= fewer ? shared : 0;
}

static void find_partner(const struct strays *missing, struct stray *old, struct strays *newcomers)
{
	struct stray *best = NULL;
	size_t most = 0;

	vec_each(&newcomers->all, new) {
		size_t shared = new->partner ? 0 : likeness(missing, old, newcomers, new);

		if (shared > most) {
			most = shared;
			best = new;
		}
	}
	if (best) {
		old->partner = best->object;
		best->partner = old->object;
	}
}

struct pp_error *successors_find(struct strays *missing, struct strays *newcomers)
{
	PP_AUTO(intern) struct intern names = {};
	uint64_t pairs = (uint64_t)missing->all.count * newcomers->all.count;

	if (!pairs || pairs > MOST_RENAME_CANDIDATES)
		return NULL;
	PP_TRY(gather_functions(missing, &names));
	PP_TRY(gather_functions(newcomers, &names));
	vec_each(&missing->all, old)
		find_partner(missing, old, newcomers);
	return NULL;
}

void strays_fini(struct strays *strays)
{
	vec_each(&strays->all, stray)
		vec_fini(&stray->functions);
	vec_fini(&strays->all);
	map_fini(&strays->bearers);
}
