/* Threads that work behind the main one's back. */
#pragma once

#include <pthread.h>
#include <signal.h>

/*
 * It takes no signals: they are all for the main thread, and so a closed pipe or a limit on file
 * sizes is an error like any other. Returns an errno.
 */
static inline int thread_start_with(pthread_t *thread, const pthread_attr_t *attributes,
				    void *(*run)(void *), void *argument)
{
	sigset_t all, usual;

	sigfillset(&all);
	sigdelset(&all, SIGBUS); /* a fault cannot wait: see elf_files_survive_truncation() */
	pthread_sigmask(SIG_SETMASK, &all, &usual);

	int errnum = pthread_create(thread, attributes, run, argument);

	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return errnum;
}

static inline int thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	return thread_start_with(thread, NULL, run, argument);
}
