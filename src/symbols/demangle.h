/* The names of C++ and Rust as their authors wrote them. */
#pragma once

#include "base/limits.h"

struct demangled {
	char text[MOST_DEMANGLED_BYTES + 1];
	size_t size;
};

/*
 * C++ loses its parameters and Rust its hash. False if @name is not mangled, or stands for more
 * than there is room for: a name can refer to its own parts, and so double with every few bytes.
 */
bool demangle(const char *name, struct demangled *demangled);
