#!/bin/bash
# Recording on a kernel that puts no time on its records of forks, execs and mappings.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/recording.bash"

# Each child is forked on one CPU and runs its program on another, in both directions.
case_programs_that_change_cpu_keep_their_names() {
	need sampling ptrace
	local first last
	first=$(first_cpu) last=$(last_cpu)
	pprof-kernelsim --as 2.6.32 -- pprof record -e cpu-clock:u -- \
		taskset -c "$first" sh -c "taskset -c $last split 40; taskset -c $last sh -c \
		'taskset -c $first split 40; exec split 40'; exec true"
	run pprof report --stdio --sort comm,dso
	expect_between "$(awk '$2 == "split" && $3 == "split" { print $1 + 0 }' stdout)" 85 100 \
		"the share of split"
}

run_cases "$@"
