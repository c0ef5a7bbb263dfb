/* A sample's branch stack, as `script` shows it: FROM/TO/PREDICTION/IN_TX/ABORT/CYCLES/TYPE. */
#pragma once

#include "base/out.h"
#include "profile/frames.h"

/* @fields, of enum script_field, picks addresses or symbols, with or without objects. */
PP_MUST_USE struct pp_error *branches_write(struct out *out, struct frames *frames,
					    const struct step *step, uint32_t fields);

/*
 * The chain that was last resolved, as lines of bare addresses. They are absolute, as those of the
 * branches are, so that a client can follow the calls and returns from one to the other.
 */
void branches_write_chain(struct out *out, const struct frames *frames, const struct step *step);
