/* The registers of a system call on x86-64. */
#include <linux/audit.h>
#include <sys/ptrace.h>

#include "kernelsim/arch.h"

enum { R10 = 7, R9 = 8, R8 = 9, RAX = 10, RDX = 12, RSI = 13, RDI = 14, ORIG_RAX = 15 };

const struct arch arch = {
	.audit = AUDIT_ARCH_X86_64,
	.number = ORIG_RAX,
	.arguments = { RDI, RSI, RDX, R10, R8, R9 },
	.result = RAX,
};

void arch_cancel_call(pid_t tid)
{
	ptrace(PTRACE_POKEUSER, tid, ORIG_RAX * sizeof(uint64_t), -1L);
}
