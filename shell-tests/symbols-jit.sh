#!/bin/bash
# Names for generated code, from /tmp/perf-PID.map.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/recording.bash"
. "$(dirname "$0")/binaries.bash"

FAULTS=(-q -e page-faults:u -c 1)
BOTH='20000000 400 first\n20000400 400 second\n'

remove_map() {
	[[ ! -f pid ]] || rm -f "/tmp/perf-$(<pid).map"
}

# Writes ./launch, which runs shell text $1 with the path of its own map in $map, and becomes `jit`.
launcher() {
	trap remove_map EXIT
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho $$ >pid; map=/tmp/perf-$$.map; %s; exec jit "$@"\n' "$1" >launch
	chmod +x launch
}

# Records `jit` with a map whose text is $1, in printf's syntax.
record_with_map() {
	# shellcheck disable=SC2059
	printf "$1" >lines
	launcher "cp lines \$map"
	pprof record "${FAULTS[@]}" "${@:2}" ./launch
}

expect_both() {
	report "$@"
	expect_stdout ' 20 +\[JIT\] tid [0-9]+ +\[\.\] first *$'
	expect_stdout ' 30 +\[JIT\] tid [0-9]+ +\[\.\] second *$'
	expect_no_stdout 'Missing Names.*\.map'
}

expect_refusal() {
	report
	expect_no_stdout '\[\.\] (first|second)'
	expect_stdout "^# Missing Names: 50 samples in /tmp/perf-[0-9]+.map .*$1"
}

holds_a_map() {
	[[ $(readlink "/proc/$recorder/fd/"*) == *perf-*.map* ]]
}

case_names_outlive_the_map() {
	need sampling
	record_with_map "$BOTH"
	remove_map
	expect_both
}

case_a_pipe_is_named_from_the_map_itself_as_by_perf() {
	need sampling perf
	record_with_map "$BOTH" -o - >piped
	expect_both -i piped
	pprof script -i piped -F ip,sym,dso | grep perf- >ours
	perf script -i piped -F ip,sym,dso | grep perf- >theirs
	expect_same_file ours theirs
}

case_the_later_line_wins() {
	need sampling
	record_with_map '20000000 400 old\n20000000 800 first\n20000400 400 older\n20000400 400 second\n'
	expect_both
}

case_a_map_may_be_untidy() {
	need sampling
	record_with_map '\xef\xbb\xbf0x20000000 0X400\tfirst \r\n\r\nnonsense\n20000000 0 empty\n20000400  400 second'
	expect_both
}

case_lines_may_end_in_cr_alone() {
	need sampling
	record_with_map '20000000 400 first\r20000400 400 second\r'
	expect_both
}

case_names_have_spaces_and_no_control_over_the_terminal() {
	need sampling
	record_with_map '20000000 400 LazyCompile:~f a b.js:1\n20000400 400 \033[2Jclear\n'
	report
	expect_stdout ' 20 .*\] LazyCompile:~f a b.js:1 *$'
	expect_stdout ' 30 .*clear'
	expect_no_stdout $'\033'
}

case_without_a_map_the_report_says_how_to_get_one_and_takes_it_later() {
	need sampling
	launcher :
	pprof record "${FAULTS[@]}" ./launch
	expect_refusal 'wrote no map of its code'
	printf %b "$BOTH" >"/tmp/perf-$(<pid).map"
	expect_both
}

case_a_map_left_by_an_earlier_process_is_refused() {
	need sampling
	launcher "printf '$BOTH' >\$map; touch -d yesterday \$map"
	pprof record "${FAULTS[@]}" ./launch
	expect_refusal 'older than the process'
}

case_a_link_or_a_fifo_is_refused() {
	need sampling
	printf %b "$BOTH" >lines
	for make in "ln -s $PWD/lines" mkfifo; do
		launcher "$make \$map"
		pprof record "${FAULTS[@]}" ./launch
		expect_refusal 'not a regular file'
		remove_map
	done
}

# Records the held target, once `$@` has succeeded.
record_target_after() {
	start_recorder pprof record "${FAULTS[@]}" -p "$target"
	wait_until "$@"
	run_to_end
}

case_root_reads_a_users_own_map() {
	need sampling root
	launcher "printf '$BOTH' >\$map"
	start_held as_nobody ./launch hold
	record_target_after holds_a_map
	expect_both
}

case_root_refuses_another_users_map_unless_forced() {
	need sampling root
	launcher "printf '$BOTH' >\$map; chown nobody \$map"
	pprof record "${FAULTS[@]}" ./launch
	expect_refusal 'belongs to user 65534.* -f'
	expect_both -f
}

case_a_map_that_its_process_deletes_is_still_read() {
	need sampling
	launcher "printf '$BOTH' >\$map"
	start_held ./launch hold
	start_recorder pprof record "${FAULTS[@]}" -p "$target"
	wait_until holds_a_map
	remove_map
	run_to_end
	expect_both
}

case_a_container_has_its_own_pid_and_tmp() {
	need sampling root
	skip_unless mount-namespaces can_mount
	cp "$(command -v jit)" .
	start_held unshare --mount --pid --fork \
		sh -c "mount -t tmpfs none /tmp && printf '$BOTH' >/tmp/perf-1.map && exec ./jit hold"
	start_recorder pprof record "${FAULTS[@]}" -p "$(pgrep -P "$target")"
	wait_until holds_a_map
	run_to_end
	expect_both
}

run_cases "$@"
