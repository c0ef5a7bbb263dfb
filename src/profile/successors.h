/* Guesses which binary of a later profile took the place of one that had another name. */
#pragma once

#include "profile/frames.h"

/* A binary whose name the other profile does not have. */
struct stray {
	const struct object *object;
	const struct object *partner; /* NULL until one is found */
	VEC(uint32_t) functions; /* numbers of their names */
};

/* Set `frames`, all of which must be named, and list the strays with nothing but their objects. */
struct strays {
	const struct frames *frames;
	VEC(struct stray) all;
	struct map bearers; /* by the number of a name and the index of a stray */
};

/* Sets partners, one to one: by build id, or else by the names of their sampled functions. */
PP_MUST_USE struct pp_error *successors_find(struct strays *missing, struct strays *newcomers);

void strays_fini(struct strays *strays);
PP_DEFINE_AUTO_FINI(strays)
