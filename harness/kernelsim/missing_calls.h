/* The system calls, other than perf's, that a profiler uses and that an old kernel lacks. */
#pragma once

#include "kernelsim/abi.h"

/* Refuses those that @abi lacks, in this process and all that it starts. No tracer is involved. */
PP_MUST_USE struct pp_error *refuse_missing_calls(const struct abi *abi);
