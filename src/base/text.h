/* Strings that come from users and recordings: showing them safely, and matching them. */
#pragma once

#include "base/out.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/*
 * Writes @text so that it stays text on a terminal and stays on its line: control characters,
 * those that reorder or break a line, and bytes that are not valid UTF-8, become \xNN.
 */
void out_text(struct out *out, const char *text);

/* Likewise, and keeps it one field: as in perf, a dot replaces the start of each @separator. */
void out_field(struct out *out, const char *text, const char *separator);

/* Has widths follow Unicode, whatever the user's locale. Call once, before there are threads. */
void text_use_unicode(void);

/* The number of columns that out_text() fills: two for a wide character, none for an accent. */
size_t text_width(const char *text);

/* The length in bytes of the longest start of @text that fills no more than @columns. */
size_t text_fitting_length(const char *text, size_t columns);

/* Like out_text(), but ends in an ellipsis if it needs over @columns. Returns those it filled. */
size_t out_text_cut(struct out *out, const char *text, size_t columns);

/* Like "%*s" for out_text(): a negative @width pads on the right. */
void out_text_padded(struct out *out, const char *text, int width);

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* How many bytes to step over at the start of a file that an editor may have saved. */
static inline size_t byte_order_mark_size(const char *text)
{
	return starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

/* For keywords that people type, in whatever case. */
static inline bool starts_with_keyword(const char *text, const char *keyword)
{
	return !strncasecmp(text, keyword, strlen(keyword));
}

bool ends_with(const char *text, const char *suffix);

/* Whether the first @length bytes of @word are a word of @list, which has spaces between them. */
bool list_has_word(const char *list, const char *word, size_t length);
