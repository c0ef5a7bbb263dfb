#include "base/format.h"

struct pp_error *format_string(char **text, const char *format, ...)
{
	char *made = FORMAT_ARGUMENTS(format);

	if (!made)
		return pp_out_of_memory();
	*text = made;
	return NULL;
}
