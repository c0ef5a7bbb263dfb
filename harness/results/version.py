"""The build writes the version of src/base/version.h into its copy of this."""

VERSION = "(not built)"
