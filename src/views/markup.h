/* Names as the content of an element of XML or HTML. */
#pragma once

#include "base/out.h"

/* Like out_text_cut(). */
PP_MUST_USE struct pp_error *markup_write_cut_text(struct out *out, const char *text,
						   size_t columns);

PP_MUST_USE static inline struct pp_error *markup_write_text(struct out *out, const char *text)
{
	return markup_write_cut_text(out, text, SIZE_MAX);
}
