/*
 * The records that say what samples mean: mappings, names, forks and exits, losses.
 * A decoder returns false if the record is shorter than its fields; strings point into the record.
 * An encoder appends one record to @out, with the trailer that @attr calls for.
 */
#pragma once

#include "abi/build_id.h"
#include "abi/sample.h"

/* MMAP and MMAP2 */
struct mmap_record {
	enum cpumode cpumode;
	int32_t pid, tid;
	uint64_t start, length, file_offset;
	uint32_t major, minor; /* these four, or a build id, or neither */
	uint64_t inode, inode_generation;
	struct build_id build_id;
	uint32_t prot, flags; /* as for mmap(2); of an MMAP, only PROT_EXEC is known */
	const char *path;
};

struct comm_record {
	int32_t pid, tid;
	bool is_exec;
	const char *name;
};

/* FORK and EXIT */
struct task_record {
	int32_t pid, tid;
	int32_t parent_pid, parent_tid;
	uint64_t time;
	bool has_own_maps; /* a FORK made up for a process that was already running */
};

/*
 * A mapping that we make up is dated just after the FORK of its process. hotspot applies a FORK
 * last among the records of one time, and then replaces the child's mappings with its parent's.
 */
static inline uint64_t first_mapping_time(uint64_t fork_time)
{
	return fork_time + 1;
}

/* LOST counts records of any type; LOST_SAMPLES counts samples, and has no id of its own. */
struct lost_record {
	uint64_t id;
	uint64_t count;
};

/* Kernel code that comes and goes outside any module, such as a BPF program. */
struct ksymbol_record {
	uint64_t start;
	uint32_t length;
	uint16_t type, flags;
	const char *name;
};

struct cgroup_record {
	uint64_t id; /* as in PERF_SAMPLE_CGROUP */
	const char *path; /* from the root of the hierarchy */
};

bool mmap_record_decode(const struct record *record, struct mmap_record *mmap);
bool comm_record_decode(const struct record *record, struct comm_record *comm);
bool task_record_decode(const struct record *record, struct task_record *task);
bool lost_record_decode(const struct record *record, struct lost_record *lost);
bool ksymbol_record_decode(const struct record *record, struct ksymbol_record *ksymbol);
bool cgroup_record_decode(const struct record *record, struct cgroup_record *cgroup);

/* How an encoded record ends. */
struct trailer {
	const struct perf_event_attr *attr;
	struct sample_id id;
};

/* @type picks between the two record types that share each struct. */
void mmap_record_encode(struct out *out, uint32_t type, const struct mmap_record *mmap,
			const struct trailer *trailer);
void comm_record_encode(struct out *out, const struct comm_record *comm,
			const struct trailer *trailer);
void task_record_encode(struct out *out, uint32_t type, const struct task_record *task,
			const struct trailer *trailer);
void cgroup_record_encode(struct out *out, const struct cgroup_record *cgroup,
			  const struct trailer *trailer);
void lost_record_encode(struct out *out, uint32_t type, const struct lost_record *lost,
			const struct trailer *trailer);
