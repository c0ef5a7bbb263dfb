# `make help` lists the targets. Each part of the tree has its rules in a *.mk file.

# Each architecture has its own folder, so that objects never mix.
BUILD ?= build$(if $(CROSS_COMPILE),/$(patsubst %-,%,$(notdir $(CROSS_COMPILE))))
CFLAGS ?= -O2 -g

# As for the kernel: the prefix of another architecture's tools, such as aarch64-linux-gnu-.
ifdef CROSS_COMPILE
CC := $(CROSS_COMPILE)gcc
AR := $(CROSS_COMPILE)ar
endif

# Debian's pytest belongs to this interpreter, which may not be the first on the PATH.
PYTHON ?= /usr/bin/python3

# For a make within make: every CPU, unless the user has said how many.
ALL_CPUS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc))

.DELETE_ON_ERROR:

# The other rules ask the compilers questions as they are read, so they must wait for the packages.
ifneq ($(filter deps build-deps,$(MAKECMDGOALS)),)
include ci/deps.mk
else

.PHONY: all clean help

all: ## Build the four programs and their man pages

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List these targets
	@awk -f ci/help.awk ci/deps.mk $(filter-out %.d,$(MAKEFILE_LIST))

include src/pprof.mk
include harness/harness.mk
include ci/package/package.mk
include ci/lint.mk
include ci/matrix/matrix.mk

endif
