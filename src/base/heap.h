/* Tunes malloc() for the whole process. */
#pragma once

/*
 * For a command that builds big tables and then ends. Page faults on fresh memory would be a fifth
 * of its time, so the first 256 MiB of the heap are kept, and in huge pages if the kernel has any.
 */
void heap_tune_for_speed(void);

/* For a command that runs for days: what a burst of large buffers took goes back to the kernel. */
void heap_tune_for_size(void);
