/* Says why a program could not be started. */
#pragma once

/*
 * Corrects the errno of execvp() or posix_spawnp(). They give EACCES for a program that is nowhere,
 * if the PATH has a directory that they may not search. That is ENOENT here.
 */
int program_start_errno(const char *program, int errnum);
