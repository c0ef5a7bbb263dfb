/* JSON that is written as it is made: a tree of a million values would be slow and large. */
#pragma once

#include "base/out.h"

/* With its quotes. JSON must be valid UTF-8, so @text is first made safe as by out_text(). */
void out_json_string(struct out *out, const char *text);

/* Likewise, of the formatted text. */
PP_PRINTF(2) void out_json_printf(struct out *out, const char *format, ...);

/* Goes before each item of an array or object. */
static inline void out_json_comma(struct out *out, size_t index)
{
	if (index)
		out_char(out, ',');
}
