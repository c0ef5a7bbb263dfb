/* The version that `pprof version` prints and recordings carry. The makefiles read it here too. */
#pragma once

#define PPROF_VERSION "1.0.0"
