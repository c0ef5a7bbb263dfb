/* Strings that are made as by printf(), and are the caller's to free. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

/* Formats the calling function's variable arguments; NULL if memory ran out. */
#define FORMAT_ARGUMENTS(format)                               \
	({                                                     \
		char *text_;                                   \
		va_list arguments_;                            \
		va_start(arguments_, format);                  \
		if (vasprintf(&text_, format, arguments_) < 0) \
			text_ = NULL;                          \
		va_end(arguments_);                            \
		text_;                                         \
	})

/* Unlike asprintf(), leaves @text alone on failure, so that it can be a PP_AUTO(heap). */
PP_MUST_USE struct pp_error *format_string(char **text, const char *format, ...) PP_PRINTF(2);
