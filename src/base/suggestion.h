/* Finds what a mistyped word was meant to be. */
#pragma once

#include <stddef.h>

/* Set `typed`, then offer it every candidate. */
struct suggestion {
	const char *typed;
	const char *best; /* a candidate, borrowed; NULL if none was close */
	size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);
