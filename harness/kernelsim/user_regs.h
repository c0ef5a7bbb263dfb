/* The user registers that old x86-64 kernels put in a sample that was taken in the kernel. */
#pragma once

#include "kernelsim/abi.h"

/* Whether a kernel with @abi gives other registers than today's on this architecture. */
bool user_regs_differ(const struct abi *abi);

/* A sample record, as 64-bit words from its header on. */
struct sample_words {
	uint64_t *words;
	size_t count;
};

/* False if samples of @attr carry no id. */
bool sample_find_id(const struct attr *attr, struct sample_words sample, uint64_t *id);

/* Rewrites a sample of @attr in place. @serial counts the samples, to vary what is stale. */
void sample_degrade_user_regs(const struct abi *abi, const struct attr *attr,
			      struct sample_words sample, unsigned serial);
