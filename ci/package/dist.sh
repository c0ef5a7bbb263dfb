#!/bin/bash
# dist.sh DIR/NAME.tar.gz: packs the source under NAME/. The same source gives the same bytes,
# whoever packs it, and from a clone or from the unpacked tarball alike.
set -euo pipefail
tarball=$1

if [[ -e .git ]]; then
	list_files() { git ls-files -z; }
	date=${SOURCE_DATE_EPOCH:-$(git log -1 --no-show-signature --format=%ct)}
else
	list_files() {
		find .ci .clang-* .eslintrc.json .flake8 .gitignore .shellcheckrc LICENSE Makefile README.md \
			ci docs fixtures harness shell-tests src \
			\( -name __pycache__ -o -name 'perf.data*' \) -prune -o ! -type d -print0
	}
	date=${SOURCE_DATE_EPOCH:-$(stat -c %Y LICENSE)}
fi

mkdir -p "$(dirname "$tarball")"
trap 'rm -f "$tarball.partial"' EXIT
list_files | LC_ALL=C sort -z |
	tar --create --format=gnu --null --files-from=- --hard-dereference --mtime="@$date" \
		--owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX \
		--transform="s,^,$(basename "$tarball" .tar.gz)/,S" |
	gzip -9n >"$tarball.partial"
mv "$tarball.partial" "$tarball"
echo "$tarball"
