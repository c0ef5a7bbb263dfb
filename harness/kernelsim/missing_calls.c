#include "kernelsim/missing_calls.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "kernelsim/filter.h"

#define FAIL_WITHOUT(call, errnum) \
	RETURN(abi->known[PART_CALLS] & (call) ? SECCOMP_RET_ALLOW : SECCOMP_RET_ERRNO | (errnum))
#define NEEDS(number, call) SKIP_IF(number, 0, 1), FAIL_WITHOUT(call, ENOSYS)

struct pp_error *refuse_missing_calls(const struct abi *abi)
{
	struct sock_filter rules[] = {
		LOAD_NATIVE_NUMBER,
		NEEDS(SYS_name_to_handle_at, CALL_NAME_TO_HANDLE),
		NEEDS(SYS_sched_getattr, CALL_SCHED_ATTR),
		NEEDS(SYS_sched_setattr, CALL_SCHED_ATTR),
		NEEDS(SYS_renameat2, CALL_RENAMEAT2),
		NEEDS(SYS_memfd_create, CALL_MEMFD_CREATE),
		NEEDS(SYS_membarrier, CALL_MEMBARRIER),

		/* An old kernel sees only the O_DIRECTORY in O_TMPFILE. */
		SKIP_IF(SYS_openat, 0, 4),
		LOAD(args[2]),
		MASK(O_TMPFILE),
		SKIP_IF(O_TMPFILE, 0, 1),
		FAIL_WITHOUT(CALL_O_TMPFILE, EISDIR),
		RETURN(SECCOMP_RET_ALLOW),
	};

	return filter_install(rules, ARRAY_SIZE(rules));
}
