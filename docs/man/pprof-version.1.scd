# DESCRIPTION

Says which release of pprof this is. *pprof --version* does the same.

# EXAMPLES

For a bug report:

```
pprof version
```

# EXIT STATUS

As in *pprof*(1).

# SEE ALSO

*pprof*(1), *pprof-doctor*(1)
