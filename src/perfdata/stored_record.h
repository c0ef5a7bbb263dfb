/* Records as a recording stores them, in memory and in this machine's byte order. */
#pragma once

#include "abi/event_table.h"

/* Like record_take(), but also steps over the payload that follows an AUXTRACE record. */
static inline bool stored_record_take(struct cursor *records, struct record *record)
{
	if (!record_take(records, record))
		return false;
	if (unlikely(record->type == PERF_RECORD_AUXTRACE)) {
		struct cursor body = record_body(record);

		cursor_take(records, cursor_u64(&body));
	}
	return !records->overrun;
}

/* Names @events, for a recording without FEATURE_EVENT_DESC; a name must fit in a record. */
void event_names_encode(struct out *out, const struct event_table *events);
