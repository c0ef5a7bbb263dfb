#include "cli/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/vec.h"

enum { FIRST_LONG_CODE = UCHAR_MAX + 1, HELP_COLUMN = 32 };

static const struct option_spec console_options[] = {
	{ 'q', "quiet", .help = "leave out all that is not a result, a warning or an error",
	  .apply = option_true, .offset = offsetof(struct console, is_quiet) },
	{ 'v', "verbose", .help = "say more about what is being done", .apply = option_increment,
	  .offset = offsetof(struct console, verbosity) },
	{ 'h', "help", .help = "show this help", .apply = option_true,
	  .offset = offsetof(struct console, showed_help) },
};

static const struct option_spec pager_options[] = {
	{ 0, "no-pager", .help = "write long text straight to the terminal", .apply = option_true,
	  .offset = offsetof(struct console, refuses_pager) },
};

static struct pp_error *set_colour(void *has_colour, const char *when)
{
	if (!when || !strcasecmp(when, "always"))
		return option_true(has_colour, when);
	if (!strcasecmp(when, "never"))
		return option_false(has_colour, when);
	if (strcasecmp(when, "auto"))
		return pp_usage("'%s' is not always, never or auto", when);
	*(bool *)has_colour = console_suits_colour();
	return NULL;
}

static const struct option_spec colour_options[] = {
	{ 0, "stdio-color", "WHEN",
	  "colour text always, never or, by default, on a terminal (auto)", set_colour,
	  offsetof(struct console, style.has_colour), ARGUMENT_IF_GIVEN },
};

struct bound_option {
	struct option_spec spec;
	void *field;
};

/* Every group's options, and the same in the two forms that getopt_long() takes. */
struct parser {
	const struct command *command;
	VEC(struct bound_option) options;
	VEC(struct option) long_forms;
	struct out letters;
};

static void parser_fini(struct parser *parser)
{
	vec_fini(&parser->options);
	vec_fini(&parser->long_forms);
	out_fini(&parser->letters);
}
PP_DEFINE_AUTO_FINI(parser)

static bool is_optional(const struct option_spec *spec)
{
	return spec->placeholder && spec->argument >= ARGUMENT_ATTACHED;
}

/* @code is a letter, or FIRST_LONG_CODE plus an index. */
static const struct bound_option *find_option(const struct parser *parser, int code)
{
	vec_each(&parser->options, option) {
		if (code && (option->spec.letter == code ||
			     FIRST_LONG_CODE + (option - parser->options.items) == code))
			return option;
	}
	return NULL;
}

static struct pp_error *add_option(struct parser *parser, struct option_spec spec, void *settings)
{
	struct option long_form = {
		.name = spec.name,
		.val = FIRST_LONG_CODE + (int)parser->options.count,
	};

	vec_each(&parser->options, earlier) {
		if (spec.name && earlier->spec.name && !strcmp(spec.name, earlier->spec.name))
			return NULL;
	}
	if (spec.placeholder)
		long_form.has_arg = is_optional(&spec) ? optional_argument : required_argument;
	if (spec.name)
		PP_TRY(vec_push(&parser->long_forms, long_form));
	if (find_option(parser, spec.letter))
		spec.letter = 0;
	if (spec.letter)
		out_printf(&parser->letters, "%c%.*s", spec.letter, long_form.has_arg, "::");
	return vec_push(&parser->options,
			(struct bound_option){ spec, (char *)settings + spec.offset });
}

static bool is_chosen(const struct option_group *group, const struct option_spec *spec)
{
	for (const char *const *name = group->chosen; name && *name; name++) {
		if (!strcmp(*name, spec->name ?: (char[]){ spec->letter, '\0' }))
			return true;
	}
	return !group->chosen;
}

static struct pp_error *add_groups(struct parser *parser, const struct option_group *groups,
				   size_t count)
{
	for (const struct option_group *group = groups; group < groups + count; group++) {
		for (size_t i = 0; i < group->count; i++) {
			if (is_chosen(group, &group->specs[i]))
				PP_TRY(add_option(parser, group->specs[i], group->settings));
		}
	}
	return NULL;
}

static void print_option_help(struct out *out, const struct option_spec *spec)
{
	const char *joint = spec->argument == ARGUMENT_ATTACHED ? "[="
			    : is_optional(spec)			? " ["
								: " ";
	char letter[sizeof("-x,")] = "";
	char forms[128];

	if (spec->letter)
		snprintf(letter, sizeof(letter), spec->name ? "-%c," : "-%c", spec->letter);
	snprintf(forms, sizeof(forms), "  %-*s%s%s%s%s%s", spec->name ? 4 : 0, letter,
		 spec->name ? "--" : "", spec->name ?: "", spec->placeholder ? joint : "",
		 spec->placeholder ?: "", is_optional(spec) ? "]" : "");
	if (strlen(forms) < HELP_COLUMN - 1)
		out_printf(out, "%-*s%s\n", HELP_COLUMN, forms, spec->help);
	else
		out_printf(out, "%s\n%*s%s\n", forms, HELP_COLUMN, "", spec->help);
}

static void print_help(struct out *out, const struct parser *parser)
{
	const struct command *command = parser->command;

	out_printf(out, "usage: pprof %s [OPTIONS]%s%s\n\n%s.\n\n", command->name,
		   command->operands ? " " : "", command->operands ?: "", command->summary);
	vec_each(&parser->options, option)
		print_option_help(out, &option->spec);
}

static struct pp_error *name_option(struct pp_error *error, const struct option_spec *spec,
				    int code)
{
	return code >= FIRST_LONG_CODE ? pp_context(error, "--%s", spec->name)
				       : pp_context(error, "-%c", spec->letter);
}

static struct pp_error *unknown_long_option(const struct parser *parser, const char *word)
{
	PP_AUTO(heap) char *name = strndup(word + 2, strcspn(word + 2, "="));
	struct suggestion suggestion = { .typed = name };
	const char *completion = NULL;

	if (!name)
		return pp_out_of_memory();
	vec_each(&parser->options, option) {
		if (!option->spec.name)
			continue;
		suggestion_consider(&suggestion, option->spec.name);
		if (!starts_with(option->spec.name, name))
			continue;
		if (completion)
			return pp_usage("--%s is ambiguous: it could be --%s or --%s", name,
					completion, option->spec.name);
		completion = option->spec.name;
	}

	struct pp_error *error = pp_usage("%s has no option --%s", parser->command->name, name);

	return suggestion.best ? pp_remedy(error, "did you mean --%s?", suggestion.best) : error;
}

/* getopt_long() has returned @code, '?' or ':', after reading @word. */
static struct pp_error *explain_refusal(const struct parser *parser, int code, const char *word)
{
	const struct bound_option *option = find_option(parser, optopt);

	if (option)
		return name_option(code == ':' ? pp_usage("%s is missing", option->spec.placeholder)
					       : pp_usage("takes no argument"),
				   &option->spec, optopt);
	if (optopt)
		return pp_usage("%s has no option -%c", parser->command->name, optopt);
	return unknown_long_option(parser, word);
}

static const char *take_next_word(char **argv)
{
	return argv[optind] && *argv[optind] != '-' ? argv[optind++] : NULL;
}

static const char *take_argument(const struct option_spec *spec, int code, char **argv)
{
	if (!is_optional(spec))
		return optarg;
	if (optarg)
		return optarg + (code < FIRST_LONG_CODE && *optarg == '=');
	return spec->argument == ARGUMENT_IF_GIVEN ? take_next_word(argv) : NULL;
}

static struct pp_error *apply_options(const struct parser *parser, int argc, char **argv)
{
	int code;

	optind = 0; /* start afresh */
	while ((code = getopt_long(argc, argv, parser->letters.bytes, parser->long_forms.items,
				   NULL)) != -1) {
		const struct bound_option *option = find_option(parser, code);

		if (!option)
			return explain_refusal(parser, code, argv[optind - 1]);

		const char *argument = take_argument(&option->spec, code, argv);

		if (!option->spec.apply)
			continue;
		do
			PP_TRY(name_option(option->spec.apply(option->field, argument),
					   &option->spec, code));
		while (option->spec.argument == ARGUMENT_REPEATED &&
		       (argument = take_next_word(argv)));
	}
	if (argv[optind] && !parser->command->operands)
		return pp_usage("%s takes options only, and '%s' is not one", parser->command->name,
				argv[optind]);
	return NULL;
}

struct pp_error *options_parse(struct console *console, const struct command *command,
			       const struct option_group *groups, size_t group_count, int argc,
			       char **argv, char ***operands)
{
	PP_AUTO(parser) struct parser parser = { .command = command };

	out_string(&parser.letters, "+:"); /* stop at the first operand; print nothing */
	PP_TRY(add_groups(&parser, groups, group_count));
	PP_TRY(add_groups(&parser, &OPTION_GROUP(colour_options, console), command->is_coloured));
	PP_TRY(add_groups(&parser, &OPTION_GROUP(pager_options, console), command->is_paged));
	PP_TRY(add_groups(&parser, &OPTION_GROUP(console_options, console), 1));
	PP_TRY(vec_push(&parser.long_forms, (struct option){}));
	out_char(&parser.letters, '\0');
	PP_TRY(out_flush(&parser.letters));

	PP_TRY(pp_remedy(apply_options(&parser, argc, argv), "see 'pprof %s --help'",
			 command->name));
	if (command->is_paged)
		console_allow_pager(console);
	if (console->showed_help)
		print_help(&console->output, &parser);
	if (operands)
		*operands = argv + optind;
	return NULL;
}

struct pp_error *option_true(void *field, const char *argument PP_UNUSED)
{
	*(bool *)field = true;
	return NULL;
}

struct pp_error *option_false(void *field, const char *argument PP_UNUSED)
{
	*(bool *)field = false;
	return NULL;
}

struct pp_error *option_increment(void *field, const char *argument PP_UNUSED)
{
	++*(unsigned *)field;
	return NULL;
}

struct pp_error *option_string(void *field, const char *argument)
{
	*(const char **)field = argument;
	return NULL;
}

struct pp_error *option_separator(void *field, const char *argument)
{
	if (!*argument || !strcmp(argument, "."))
		return pp_usage("'%s' cannot separate fields: try a comma or a tab", argument);
	return option_string(field, strcmp(argument, "\\t") ? argument : "\t");
}

struct pp_error *option_positive(void *field, const char *argument)
{
	return parse_number(argument, 1, INT64_MAX, field);
}

struct pp_error *option_percent(void *field, const char *argument)
{
	return parse_percent(argument, field);
}
