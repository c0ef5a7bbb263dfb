/*
 * Nobody but the kernel can write to a ring. So where samples must be altered, the tracer maps the
 * real ring, the program gets plain memory in its place, and records are copied from one to the
 * other around each poll() and after each perf ioctl. That is done only for the forward rings of
 * processes that sample user registers in the kernel, and only where there is pidfd_getfd().
 */
#pragma once

#include "base/vec.h"
#include "kernelsim/abi.h"
#include "kernelsim/tracee.h"

struct regs_event {
	pid_t process;
	int fd;
	uint64_t id;
	struct attr attr;
};

struct shadow_ring {
	pid_t process;
	int fd;
	uint64_t address; /* of the program's memory */
	uint8_t *real;
	size_t size; /* with the control page */
	uint64_t copied; /* the head that the program has been given */
	unsigned samples;
};

/* Zeroed, it is empty. */
struct shadow_rings {
	VEC(struct regs_event) events;
	VEC(struct shadow_ring) rings;
};

/* To be told of every event that opens: its number may have been another's. */
PP_MUST_USE struct pp_error *shadow_note_open(struct shadow_rings *shadows, pid_t tid, int fd,
					      const struct attr *attr);

/*
 * On the way into mmap(). If it sets `real` in @ring, it has changed @arguments to ask for plain
 * memory, and shadow_finish_mmap() must follow.
 */
void shadow_start_mmap(const struct shadow_rings *shadows, pid_t tid, uint64_t *arguments,
		       struct shadow_ring *ring);
PP_MUST_USE struct pp_error *shadow_finish_mmap(struct shadow_rings *shadows, pid_t tid,
						struct shadow_ring ring, long result);

/* Copies the new records of every ring of @tid's process, as a kernel with @abi has them. */
void shadow_update(struct shadow_rings *shadows, const struct abi *abi, pid_t tid);

void shadow_note_munmap(struct shadow_rings *shadows, pid_t tid, uint64_t address);
void shadow_forget_process(struct shadow_rings *shadows, pid_t process);
