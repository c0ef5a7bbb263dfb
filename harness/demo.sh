#!/bin/bash
# `make demo`: records a small program, prints its profile and draws its flame graph.
# $1 is the build directory.
set -euo pipefail
build=$1

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

# The arguments name a recording.
present() {
	show "$build/pprof" report --stdio --no-children --percent-limit 1 "$@"
	show "$build/pprof" flamegraph -o "$build/flamegraph.html" "$@"
	printf '\nOpen %s in a web browser.\n' "$build/flamegraph.html"
}

if refusal=$("$build/probe" sampling); then
	echo "Profiling a program that divides its time 3:1 between heavy() and light()."
	show "$build/pprof" record -g -o "$build/demo.data" "$build/workloads/split" 1000
	present -i "$build/demo.data"
	exit
fi

cat <<END
The kernel does not let this user sample here ($refusal).
To allow it:
  on a host:       sudo sysctl kernel.perf_event_paranoid=2    (or run as root)
  in a container:  docker run --cap-add PERFMON ...            (or a seccomp profile that
                                                               permits perf_event_open)
Here instead is a shipped recording of a program that divides its time 3:1 between heavy()
and light().
END
present -f --symfs fixtures/symfs -i fixtures/recordings/v1_split.data
