#!/bin/bash
# install-packages.sh LIST [HEADING...]: installs the Debian packages of a list that are not there
# yet. With headings, only those that stand under a line `# HEADING`.
set -euo pipefail

wanted=$(awk -v headings="${*:2}" '
	/^#/ { if (NF == 2) heading = $2; next }
	NF && (headings == "" || index(" " headings " ", " " heading " ")) { print $1 }' "$1" | sort -u)

if ! command -v apt-get >/dev/null; then
	cat >&2 <<END
There is no apt here. Install your distribution's versions of these Debian packages, where
libNAME-dev is often NAME-devel, and then run make without 'deps':
  ${wanted//$'\n'/$'\n'  }
END
	exit 1
fi

mapfile -t missing < <(
	comm -23 <(echo "$wanted") \
		<(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u)
)
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
	if ! command -v sudo >/dev/null; then
		echo "There is no sudo here. As root, run: apt-get install --no-install-recommends ${missing[*]}" >&2
		exit 1
	fi
	apt=(sudo "${apt[@]}")
fi
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
