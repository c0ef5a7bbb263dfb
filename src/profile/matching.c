#include "profile/matching.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "profile/labels.h"
#include "symbols/short_name.h"

enum { LONGEST_COMM = 15 };

/* The length of @name without what compilers add to the copies and parts of a function. */
static size_t plain_length(const char *name)
{
	static const char *const numbered[] = {
		".isra.", ".constprop.", ".part.",   ".lto_priv.",
		".llvm.", ".cold.",	 ".__uniq.", ".specialized."
	};
	const char *clone = strstr(name, " [clone .");

	if (clone)
		return clone - name;
	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		if (!strcmp(dot, ".cold"))
			return dot - name;
		array_each(numbered, suffix) {
			if (starts_with(dot, *suffix) &&
			    isdigit((unsigned char)dot[strlen(*suffix)]))
				return dot - name;
		}
	}
	return strlen(name);
}

static const struct frame *frame_of(const struct matched_side *side,
				    const struct function *function)
{
	return &side->frames->all.items[function->frame];
}

struct pp_error *matching_add(struct matching *matching, struct frames *frames)
{
	PP_TRY(vec_push(&matching->sides, (struct matched_side){ .frames = frames }));

	struct matched_side *side = vec_last(&matching->sides);

	PP_TRY(event_pairs_by_meaning(&side->events, matching->sides.items->frames->events,
				      frames->events));
	for (uint32_t i = 0; i < frames->all.count; i++) {
		const struct object *object = frames->all.items[i].object;

		PP_TRY(frames_name(frames, i));
		if (!object)
			continue;
		PP_TRY(vec_reach(&side->objects, object->index, (struct matched_object){}));
		side->objects.items[object->index] =
			(struct matched_object){ object, .name = object->short_name };
	}
	return NULL;
}

static const struct object *find_object(const struct matched_side *side, const char *name)
{
	vec_each(&side->objects, matched) {
		if (matched->object && !strcmp(matched->name, name))
			return matched->object;
	}
	return NULL;
}

static bool are_one_build(const struct object *left, const struct object *right)
{
	return left->build_id.size && build_id_equal(&left->build_id, &right->build_id);
}

static struct pp_error *add_names(struct intern *names, const struct matched_side *side,
				  const struct object *object)
{
	uint32_t number;

	vec_each(&side->frames->functions, function) {
		if (function->symbol && frame_of(side, function)->object == object)
			PP_TRY(intern_add(names, function->symbol->name,
					  plain_length(function->symbol->name), &number));
	}
	return NULL;
}

/* How many names they share: 0 if under half of the fewer, and the most for one build. */
static struct pp_error *measure_likeness(const struct matched_side *baseline,
					 const struct object *old, const struct matched_side *side,
					 const struct object *new, size_t *likeness)
{
	PP_AUTO(intern) struct intern all = {}, of_new = {};

	*likeness = are_one_build(old, new) ? SIZE_MAX : 0;
	if (*likeness || old->kind != new->kind)
		return NULL;
	PP_TRY(add_names(&all, baseline, old));
	PP_TRY(add_names(&of_new, side, new));

	size_t old_count = all.entries.count, new_count = of_new.entries.count;

	PP_TRY(add_names(&all, side, new));

	size_t shared = old_count + new_count - all.entries.count;

	*likeness = 2 * shared >= MIN_OF(old_count, new_count) ? shared : 0;
	return NULL;
}

/* If @side has nothing by the name of @old, gives that name to the likest of its newcomers. */
static struct pp_error *find_successor(struct matching *matching, struct matched_side *side,
				       const struct object *old)
{
	const struct matched_side *baseline = matching->sides.items;
	struct matched_object *best = NULL;
	size_t most = 0, likeness;

	if (old->kind == OBJECT_KSYMBOL || find_object(side, old->short_name))
		return NULL;
	vec_each(&side->objects, new) {
		if (!new->object || find_object(baseline, new->name))
			continue;
		PP_TRY(measure_likeness(baseline, old, side, new->object, &likeness));
		if (likeness > most) {
			most = likeness;
			best = new;
		}
	}
	if (!best)
		return NULL;
	best->name = old->short_name;
	best->comm = arena_copy(&matching->text, best->name, strnlen(best->name, LONGEST_COMM));
	return best->comm ? NULL : pp_out_of_memory();
}

/* Whether an offset into @object means the same on every side that has it. */
static bool has_stable_offsets(const struct matching *matching, const struct object *object,
			       const char *name)
{
	if (!object || (object->kind != OBJECT_FILE && object->kind != OBJECT_VDSO))
		return false;
	vec_each(&matching->sides, side) {
		const struct object *other = find_object(side, name);

		if (other && other != object && !are_one_build(object, other))
			return false;
	}
	return true;
}

/* A key is the name of an object, a NUL, and the full name of a function. */
static struct pp_error *number_function(struct matching *matching, size_t side_index,
					const struct function *function, struct out *key)
{
	struct matched_side *side = &matching->sides.items[side_index];
	const struct frame *frame = frame_of(side, function);
	const char *object_name = matching_object_name(matching, side_index, frame->object);
	uint32_t number;

	key->size = 0;
	out_bytes(key, object_name, strlen(object_name) + 1);
	if (function->symbol)
		out_bytes(key, function->symbol->name, plain_length(function->symbol->name));
	else if (!has_stable_offsets(matching, frame->object, object_name))
		out_string(key, "[unnamed]");
	else if (function->label)
		out_printf(key, "[%s%s", object_name, strrchr(function->label, '+'));
	else
		out_printf(key, "%#.16" PRIx64, frame->offset);
	PP_TRY(out_flush(key));
	PP_TRY(intern_add(&matching->function_keys, key->bytes, key->size, &number));
	if (number == matching->may_shorten.count)
		PP_TRY(vec_push(&matching->may_shorten, labels_apply_to(side->frames, function)));
	return vec_push(&side->functions, number);
}

static const char *full_name(const struct matching *matching, uint32_t number)
{
	const char *key = intern_get(&matching->function_keys, number);

	return key + strlen(key) + 1;
}

/* Functions that would look the same keep their full names. */
static struct pp_error *shorten_labels(struct matching *matching, const char **labels, size_t count)
{
	PP_AUTO(intern) struct intern taken = {};
	PP_AUTO(vec) VEC(uint32_t) takers = {};
	PP_AUTO(out) struct out text = {};

	for (uint32_t i = 0, number; i < count; i++) {
		if (!matching->may_shorten.items[i] || strlen(labels[i]) <= SHORT_NAME_WIDTH)
			continue;
		short_name_write(&text, labels[i]);
		PP_TRY(out_flush(&text));
		PP_TRY(intern_add(&taken, text.bytes, text.size, &number));
		if (number < takers.count) {
			labels[takers.items[number]] = full_name(matching, takers.items[number]);
			continue;
		}
		PP_TRY(vec_push(&takers, i));
		if (!(labels[i] = arena_copy(&matching->text, text.bytes, text.size)))
			return pp_out_of_memory();
	}
	return NULL;
}

static struct pp_error *relabel(struct matching *matching, bool shortens)
{
	size_t count = matching->function_keys.entries.count;
	PP_AUTO(heap) const char **labels = calloc(count + 1, sizeof(*labels));

	if (!labels)
		return pp_out_of_memory();
	for (uint32_t i = 0; i < count; i++)
		labels[i] = full_name(matching, i);
	if (shortens)
		PP_TRY(shorten_labels(matching, labels, count));
	vec_each(&matching->sides, side) {
		for (size_t i = 0; i < side->functions.count; i++)
			side->frames->functions.items[i].label = labels[side->functions.items[i]];
	}
	return NULL;
}

struct pp_error *matching_settle(struct matching *matching, bool shortens)
{
	PP_AUTO(out) struct out key = {};

	for (size_t i = 1; i < matching->sides.count; i++) {
		vec_each(&matching->sides.items->objects, old) {
			if (old->object)
				PP_TRY(find_successor(matching, &matching->sides.items[i],
						      old->object));
		}
	}
	for (size_t i = 0; i < matching->sides.count; i++) {
		vec_each(&matching->sides.items[i].frames->functions, function)
			PP_TRY(number_function(matching, i, function, &key));
	}
	return relabel(matching, shortens);
}

const char *matching_object_name(const struct matching *matching, size_t side,
				 const struct object *object)
{
	return object ? matching->sides.items[side].objects.items[object->index].name : "[unknown]";
}

const char *matching_comm(const struct matching *matching, size_t side, const char *comm)
{
	vec_each(&matching->sides.items[side].objects, matched) {
		if (matched->comm && !strncmp(comm, matched->object->short_name, LONGEST_COMM))
			return matched->comm;
	}
	return comm;
}

void matching_fini(struct matching *matching)
{
	vec_each(&matching->sides, side) {
		event_pairs_fini(&side->events);
		vec_fini(&side->objects);
		vec_fini(&side->functions);
	}
	vec_fini(&matching->sides);
	intern_fini(&matching->function_keys);
	vec_fini(&matching->may_shorten);
	arena_fini(&matching->text);
}
