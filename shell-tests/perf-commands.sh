#!/bin/bash
# Every subcommand of perf that reads a recording reads ours, and we read what `perf inject` writes.
# shellcheck disable=SC2086
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/recording.bash"

FAULTS=(-e page-faults:u -c 1)

# perf succeeds with these arguments, and prints a line that matches $1 on either stream.
perf_prints() {
	HOME=$PWD PERF_CONFIG=/dev/null run perf "${@:2}" </dev/null
	expect_status 0
	[[ -z $1 ]] || grep -Eq -e "$1" stdout stderr || fail "perf did not print '$1'"
}

case_views_of_samples() {
	need sampling perf
	local form
	for form in -g -z --threads; do
		pprof record $form "${FAULTS[@]}" faults 10
		perf_prints ' touch$' script -F ip,sym
		perf_prints ' touch *$' report --stdio
		perf_prints ' touch *$' kvm --host -i perf.data report --stdio
		perf_prints ' touch *$' diff perf.data perf.data
		perf_prints '<touch>' annotate --stdio touch
		perf_prints '^page-faults:u' evlist -v
		perf_prints '/faults$' buildid-list
		perf_prints '' data convert --force --to-json json
		grep -q '"symbol": "touch"' json
	done
	perf_prints '' buildid-cache --missing perf.data
	perf_prints '' stat report
}

case_archive() {
	need sampling perf
	pprof record "${FAULTS[@]}" faults 10
	perf_prints '' buildid-cache --add "$(command -v faults)"
	perf_prints 'Now please run' archive
	tar tf perf.data.tar.bz2 | grep /faults/
}

case_views_of_memory() {
	need sampling perf
	pprof record -d -W --sample-cpu "${FAULTS[@]}" faults 10
	perf_prints ' touch ' mem report --stdio
	perf_prints 'Total records +: +[1-9]' c2c report --stdio
}

case_views_of_the_scheduler() {
	need tracefs kernel-sampling perf
	pprof record -e sched:sched_switch,sched:sched_waking,sched:sched_stat_runtime sleep 0.01
	perf_prints 'TOTAL:.*\| +[1-9]' sched latency
	perf_prints ' sleep\[[0-9]+\] ' sched timehist
	perf_prints 'secs' sched map
	perf_prints 'sched:sched_switch' sched script
	perf_prints 'output.svg' timechart
	perf_prints '' inject --sched-stat -i perf.data -o injected
}

perf_traces_its_own_file() {
	echo "this perf's trace fails on its own recordings, as Debian 13's does"
	HOME=$PWD perf record -q -o own -e 'raw_syscalls:*' syscalls 5 >&2 || return 2
	perf trace -i own -o traced || return 1
}

case_trace() {
	need tracefs kernel-sampling perf
	skip_unless perf perf_traces_its_own_file
	pprof record -e 'raw_syscalls:*' syscalls 5
	perf_prints ' getsid\(' trace -i perf.data
}

# A quiet run need not hit the tracepoints of the last three, so only their headings are sure.
case_views_of_other_tracepoints() {
	need tracefs kernel-sampling perf
	pprof record -e kmem:kmalloc,kmem:kfree,kmem:kmem_cache_alloc true
	perf_prints 'Total bytes requested: [1-9]' kmem stat
	pprof record -e 'irq:softirq_*' true
	perf_prints 'Kwork Name' kwork report
	pprof record -g -e 'lock:*' true
	perf_prints 'contended' lock report
	perf_prints 'contended' lock contention
}

case_what_inject_writes_has_the_same_samples() {
	need sampling perf
	local form option
	for form in -g -z --threads; do
		pprof record $form -k mono "${FAULTS[@]}" faults 10
		pprof script -F tid,time,ip,sym >expected
		for option in '' --build-ids --buildid-all --jit; do
			rm -rf injected
			perf_prints '' inject $option -i perf.data -o injected
			run pprof script -F tid,time,ip,sym -i injected
			expect_no_stderr
			expect_same_file stdout expected
		done
	done
}

case_inject_in_a_pipeline() {
	need sampling perf
	pprof record -q -o - "${FAULTS[@]}" faults 10 | HOME=$PWD perf inject --build-ids >injected
	expect_touches 10 -i injected
}

expect_compiled_code() {
	run pprof script -i injected -F ip,sym,dso
	expect_lines 20 ' compiled \(.*/jitted-[0-9]+-0.so\)$'
}

case_injected_jit_files_have_names() {
	need sampling perf
	pprof record -k mono "${FAULTS[@]}" jitdump
	perf_prints '' inject --jit -i perf.data -o injected
	expect_compiled_code

	# perf 7.2 lists no build id for them. With no features at all, only the inode is left to go by.
	dd if=/dev/zero of=injected bs=8 seek=9 count=1 conv=notrunc status=none
	expect_compiled_code
}

run_cases "$@"
