"""Runs one shell command in a guest, and prints its output. Its exit status is the command's."""

import argparse
import sys
import tempfile
from pathlib import Path

from . import image, qemu
from .guests import custom_guest, debian_guests
from .host import Untestable


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/matrix/guest", description=__doc__)
    parser.add_argument(
        "--kernel", default="own-arm64", help="one guest, or a kernel image (default: own-arm64)"
    )
    parser.add_argument("--add", type=Path, action="append", default=[], help="put on the PATH")
    parser.add_argument("--bare", action="store_true", help="do not build or bring the programs")
    parser.add_argument("command", help="files that it leaves in /out are copied here")
    options = parser.parse_args()

    path = Path(options.kernel)
    is_image = "/" in options.kernel or path.is_file()
    guest, *others = [custom_guest(path)] if is_image else debian_guests([options.kernel])
    if others:
        parser.error(f"{options.kernel} is more than one guest: try {guest.name}")
    with tempfile.TemporaryDirectory(prefix="pprof-matrix.") as name:
        directory = Path(name)
        script = directory / "command.sh"
        script.write_text(options.command)
        built = None if options.bare else image.build(guest.arch)
        jobs = f"command . {script.name}\n"
        image.pack(directory / "initramfs", guest.arch, built, jobs, [script, *options.add])
        session = qemu.boot(guest.arch, guest.kernel(), directory / "initramfs", directory, 300)
        status, output = session.jobs.get("command", (None, ""))
        print(output, end="")
        for file, content in session.files.items():
            Path(file).write_bytes(content)
        if session.problems or status is None:
            console = (directory / "console.log").read_text(errors="replace")
            sys.exit("\n".join([console, *session.problems]))
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Untestable, OSError) as error:
        sys.exit(f"guest: {error}")
