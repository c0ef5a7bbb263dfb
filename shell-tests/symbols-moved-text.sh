#!/bin/bash
# Text that a program has moved to anonymous memory, as it does to get huge pages.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/recording.bash"
. "$(dirname "$0")/binaries.bash"

has_recorded_the_move() {
	pprof script --show-mmap-events 2>/dev/null | grep -c //anon >/dev/null
}

record_move() {
	start_held moved_text "$1"
	start_recorder pprof record -q -e page-faults:u -c 1 -g -p "$target"
	ask go
	wait_until has_recorded_the_move
	run_to_end
	run pprof export --format folded
}

case_a_copy_made_by_mmap_keeps_its_names_and_stacks() {
	need sampling
	record_move mmap
	expect_stdout '__libc_start.*;main;touch 20$'
}

case_a_copy_made_by_mremap_keeps_its_names_and_stacks() {
	need sampling
	record_move mremap
	expect_stdout '__libc_start.*;main;touch 20$'
}

case_other_code_at_the_address_gets_no_name_from_the_file() {
	need sampling
	record_move other
	expect_no_stdout touch
	expect_stdout 'JIT.* 20$'
}

run_cases "$@"
