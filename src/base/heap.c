#include "base/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	LARGE_BUFFER_BYTES = 128 << 10,
	MOST_BYTES_FROM_HEAP = 32 << 20, /* glibc takes no higher threshold */
	RESERVED_BYTES = 256 << 20,
};

/* glibc has a tunable for this, but reads it only from the environment. */
void heap_tune_for_speed(void)
{
	char *start = sbrk(0);

	mallopt(M_MMAP_THRESHOLD, MOST_BYTES_FROM_HEAP);
	mallopt(M_TRIM_THRESHOLD, 2 * RESERVED_BYTES);
	mallopt(M_TOP_PAD, RESERVED_BYTES);

	void *volatile more_than_is_free = malloc(MOST_BYTES_FROM_HEAP / 2);

	mallopt(M_TOP_PAD, LARGE_BUFFER_BYTES);
	free(more_than_is_free);
	madvise(start, (char *)sbrk(0) - start, MADV_HUGEPAGE);
}

void heap_tune_for_size(void)
{
	mallopt(M_MMAP_THRESHOLD, LARGE_BUFFER_BYTES);
}
