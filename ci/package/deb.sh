#!/bin/bash
# deb.sh TARBALL PACKAGE VERSION: builds the Debian package, and leaves it beside the tarball.
set -euo pipefail
umask 022
tarball=$1 package=$2 version=$3
maintainer=${MAINTAINER:-The pprof authors <nobody@example.invalid>}
tree=${tarball%.tar.gz}

rm -rf "$tree"
tar -xf "$tarball" -C "$(dirname "$tarball")" --no-same-owner
(
	cd "$tree"
	cp -R ci/package/debian .
	printf 'Source: %s\nMaintainer: %s\n' "$package" "$maintainer" |
		cat - ci/package/debian/control >debian/control
	cp LICENSE debian/copyright
	cat >debian/changelog <<END
$package ($version) unstable; urgency=medium

  * Release $version.

 -- $maintainer  $(date -Ru -r LICENSE)
END
	# The outer make's settings, such as BUILD and PREFIX, are not the package's.
	env -u MAKEFLAGS -u MAKELEVEL -u BUILD dpkg-buildpackage --build=binary --no-sign
)
rm -rf "$tree"
ls "$(dirname "$tarball")/${package}_${version}_"*.deb
