#include "views/script.h"

#include <ctype.h>

#include "cli/commands.h"
#include "cli/playback.h"
#include "views/gaps_text.h"

static struct pp_error *set_fields(void *choices, const char *list)
{
	PP_AUTO(heap) char *lower = strdup(list);

	if (!lower)
		return pp_out_of_memory();
	for (char *letter = lower; *letter; letter++)
		*letter = (char)tolower((uint8_t)*letter);
	return field_choices_parse(lower, choices);
}

#define AT(field) .offset = offsetof(struct script_options, field)

static const struct option_spec specs[] = {
	{ 'F', "fields", "[TYPE:]FIELD,...",
	  "show these fields; +FIELD and -FIELD edit the default", set_fields, AT(fields),
	  .keyword = script_field_name },
	{ 'G', "hide-call-graph", NULL, "one line a sample, without its call chain", option_true,
	  AT(hides_call_graph) },
	{ 0, "ns", NULL, "show times to the nanosecond", option_true, AT(shows_nanoseconds) },
};

static struct pp_error *run_script(struct console *console, int argc, char **argv)
{
	struct script_options options = {};
	PP_AUTO(playback) struct playback playback = {};
	struct option_group groups[] = { OPTION_GROUP(specs, &options),
					 filter_options(&playback.filter),
					 PLAYBACK_OPTIONS(&playback) };
	bool is_done;

	PP_TRY(options_parse(console, &script_command, groups, ARRAY_SIZE(groups), argc, argv,
			     NULL));
	if (console->showed_help)
		return NULL;
	playback.symbols.read_ahead = true;
	PP_TRY(playback_open(console, &playback, &is_done));
	if (is_done)
		return NULL;
	PP_TRY(script_write(&console->output, &options, &playback.replay));

	struct gaps gaps = playback_gaps(&playback);

	gaps_warn(&console->notifier, &gaps);
	return replay_outcome(&playback.replay);
}

const struct command script_command = {
	.name = "script",
	.summary = "Print every sample of a recording",
	.is_paged = true,
	.run = run_script,
};
