#!/bin/bash
# What `make demo` runs, where sampling is allowed and where it is not.
. "$(dirname "$0")/lib.sh"

# The demo writes into the build directory that it is given, so it gets one of its own.
run_demo() {
	ln -s "$BUILD/pprof" "$BUILD/probe" "$BUILD/workloads" "$ROOT/fixtures" .
	run "$@" bash "$ROOT/harness/demo.sh" .
	expect_status 0
	expect_stdout '%.* split .*\[\.\] heavy'
	expect_stdout '%.* split .*\[\.\] light'
	expect_stdout '^Open ./flamegraph.html'
	expect_equal "$(head -1 flamegraph.html)" '<!DOCTYPE html>'
}

case_it_records_and_reports() {
	need sampling
	run_demo
	expect_no_stdout "shipped recording"
}

case_without_sampling_it_explains_and_shows_a_shipped_recording() {
	run_demo without-sampling
	expect_stdout "sysctl kernel.perf_event_paranoid=2"
	expect_stdout "shipped recording"
}

run_cases "$@"
