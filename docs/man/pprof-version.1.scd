# DESCRIPTION

Says which release of pprof this is. *pprof --version* does the same. The line also has the release
of perf whose flags and text pprof follows, and starts with that when the program is called *perf*.

# EXAMPLES

For a bug report:

```
pprof version
```

# EXIT STATUS

As in *pprof*(1).

# SEE ALSO

*pprof*(1), *pprof-doctor*(1)
