#!/bin/bash
# The man pages: none is missing, each has every flag, and their examples work.
. "$(dirname "$0")/lib.sh"

# A line for each page: its name, and the command that it is about.
subjects() {
	local program
	for program in pprof pprof-check pprof-kernelsim pprof-results; do
		[[ ! -e $BUILD/$program ]] || echo "$program $program"
	done
	pprof --help | awk '/^  [a-z]/ { print "pprof-" $1, "pprof", $1 }'
}

render() {
	groff -man -Tutf8 -ww -P-cbou -rLL=300n "$BUILD/man/$1.1"
}

flags_in() {
	sed -nE 's/^ +(-[^ ]*( [^ ]+)*).*/\1/p' | { grep -oE '(^| )--?[[:alnum:]][[:alnum:]_-]*' || true; } |
		tr -d ' ' | sort -u
}

expect_flags() {
	"${@:2}" --help | flags_in >helped
	render "$1" | sed -n '/^\(COMMANDS\|OPTIONS\)/,/^EXAMPLES/p' | flags_in >documented
	expect_equal "$(comm -23 helped documented)" "" "flags missing from $1(1)"
	cat helped >>compared
}

case_every_program_and_subcommand_has_a_whole_page() {
	local page heading
	while read -r page _; do
		[[ -f $ROOT/docs/man/$page.1.scd ]] || fail "write docs/man/$page.1.scd"
		run render "$page"
		expect_status 0
		expect_no_stderr
		expect_stdout "^ +$page - [A-Z]"
		for heading in SYNOPSIS DESCRIPTION EXAMPLES "EXIT STATUS" "SEE ALSO"; do
			expect_stdout "^$heading$"
		done
	done < <(subjects)
}

case_every_flag_is_in_its_page() {
	local words command
	while read -ra words; do
		expect_flags "${words[@]}"
	done < <(subjects)
	for command in $(pprof-results --help | awk '/^    [a-z]/ { print $1 }'); do
		expect_flags pprof-results pprof-results "$command"
	done
	expect_equal "$(sort -u compared | grep -cxE -e '-g|--(switch-output|hide_user_symbols|require|brief)')" 5 \
		"known flags among those compared"
}

case_every_reference_leads_somewhere() {
	local file
	cd "$ROOT"
	for file in $(grep -ohE '_docs/[^_]+' docs/man/*.scd | tr -d _) \
		$(grep -ohE '\*pprof[a-z-]*\*\(1\)' docs/man/*.scd | sed -E 's|\*(.*)\*.*|docs/man/\1.1.scd|'); do
		[[ -f $file ]] || fail "a man page refers to $file"
	done
}

# As a reader would paste them: from the rendered page, where they are indented most.
examples() {
	render "$1" | sed -n '/^EXAMPLES/,/^EXIT STATUS/s/^ \{8,\}//p'
}

# Runs the examples of page $1 that pass `grep "${@:2}"`, beside a program and a recording of it.
try_examples() {
	examples "$1" >"$1.all"
	[[ -s $1.all ]] || fail "$1(1) has no example"
	grep "${@:2}" "$1.all" | sed 's/^sudo //' >"$1.sh" || return 0
	mkdir "$1"
	cp -p program perf.data "$1"
	run env -C "$1" bash -ex "../$1.sh"
	expect_status 0
}

try_every_page() {
	local page
	cp "$BUILD/workloads/split" program
	pprof record -g ./program
	for page in $(subjects | cut -d ' ' -f 1); do
		try_examples "$page" "$@"
	done
}

case_the_examples_work() {
	need sampling ptrace
	try_every_page -v '^sudo '
}

case_the_examples_for_root_work() {
	need system-wide
	try_every_page '^sudo '
}

run_cases "$@"
