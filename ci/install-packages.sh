#!/bin/bash
# install-packages.sh LIST [HEADING...]: installs the Debian packages of a list that are not there
# yet. With headings, only those that stand under a line `# HEADING`.
set -euo pipefail

list=$(<"$1") # which may be a pipe
wanted=$(awk -v headings="${*:2}" '
	/^#/ { if (NF == 2) heading = $2; next }
	NF && (headings == "" || index(" " headings " ", " " heading " ")) { print $1 }' <<<"$list" | sort -u)

if ! command -v apt-get >/dev/null; then
	cat >&2 <<END
There is no apt here. Install your distribution's versions of these Debian packages, where
libNAME-dev is often NAME-devel, and then run make without 'deps':
  ${wanted//$'\n'/$'\n'  }
END
	exit 1
fi

# A renamed package provides its old name, as libdebuginfod1t64 does.
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
	sed -n 's/^installed //p' | tr -s ', ' '\n' | sort -u)
optional=$(awk '$2 == "?" { print $1 }' <<<"$list")

find_missing() {
	local package
	missing=()
	for package in $(comm -23 <(echo "$wanted") <(echo "$installed")); do
		if ! grep -qxF "$package" <<<"$optional" || apt-cache show "$package" &>/dev/null; then
			missing+=("$package")
		fi
	done
}

find_missing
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
find_missing
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
