/*
 * The machine's own core PMUs, which a simulated one replaces. On hybrid and Arm machines each has
 * a `cpus` file, from which a profiler learns to ask for every kind of core apart. Those files are
 * hidden, so that a program sees one kind of core on any machine.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct core_pmus {
	uint64_t types; /* the set of attr types that reach them */
	bool have_cpus_files;
};

struct core_pmus core_pmus_find(void);

bool is_cpus_file(const char *path);

/* At or below the mount point that a kernel with tracefs makes. */
bool is_tracefs_path(const char *path);

/* The system calls that could find such files. */
enum { PATH_CALLS = 3 };
extern const long path_calls[PATH_CALLS];

/* All of them take the path as this argument. */
enum { PATH_ARGUMENT = 1 };
