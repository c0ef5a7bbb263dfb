#include "symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

struct receiver {
	struct demangled *demangled;
	jmp_buf when_full; /* libiberty has no other way to be stopped */
};

static void receive(const char *piece, size_t size, void *context)
{
	struct receiver *receiver = context;
	struct demangled *demangled = receiver->demangled;

	if (size > MOST_DEMANGLED_BYTES - demangled->size)
		longjmp(receiver->when_full, 1);
	memcpy(demangled->text + demangled->size, piece, size);
	demangled->size += size;
}

bool demangle(const char *name, struct demangled *demangled)
{
	/* Rust's older names are valid C++ too, so it goes first. */
	static int (*const languages[])(const char *, int, demangle_callbackref, void *) = {
		rust_demangle_callback,
		cplus_demangle_v3_callback,
	};
	struct receiver receiver = { .demangled = demangled };

	if (setjmp(receiver.when_full))
		return false;
	array_each(languages, language) {
		demangled->size = 0;
		if ((*language)(name, DMGL_NO_OPTS, receive, &receiver)) {
			demangled->text[demangled->size] = '\0';
			return true;
		}
	}
	return false;
}
