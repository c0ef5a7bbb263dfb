"""man_page.py SOURCE BUILD FOOTER: prints a man page.

SOURCE, in scdoc, starts at DESCRIPTION. NAME, SYNOPSIS, COMMANDS and OPTIONS come from what the
program in BUILD prints for --help.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# A term, and its text after a gap or on more deeply indented lines.
ENTRY = re.compile(r"^ {2,6}(\S.*?)(?: {2,}|\n {7,})(\S.*(?:\n {7,}\S.*)*)", re.MULTILINE)
FLAG = re.compile(r"(?<![\w-])--?\w[\w-]*")


@dataclass
class Help:
    usages: list[str]
    summary: str
    commands: dict[str, str]
    options: dict[str, str]


def read_help(command: list[str]) -> Help:
    unwrapped = {**os.environ, "COLUMNS": "1000"}
    text = subprocess.check_output([*command, "--help"], text=True, env=unwrapped)
    parts = re.match(r"[Uu]sage: (.*(?:\n .*)*)\n+(.+(?:\n\S.*)*)", text)
    if not parts:
        sys.exit(f"{' '.join(command)} --help does not start with a usage and a summary")
    entries = {term: " ".join(words.split()) for term, words in ENTRY.findall(text, parts.end())}
    return Help(
        usages=[line.strip() for line in parts[1].splitlines()],
        summary=" ".join(parts[2].split()).split(". ")[0].removesuffix("."),
        commands={term: words for term, words in entries.items() if term[0].islower()},
        options={term: words for term, words in entries.items() if not term[0].islower()},
    )


def escaped(text: str) -> str:
    """As scdoc shows it unchanged, even at the start of a line."""
    return re.sub(r"[\\*_]|^[-#.;|\[\]`]|\+(?=\+$)", r"\\\g<0>", text)


def entry(term: str, text: str) -> str:
    return f"{term}\n\t{escaped(text)}\n"


def option_entries(options: dict[str, str]) -> list[str]:
    return [
        entry(FLAG.sub(r"*\g<0>*", term).replace("_", r"\_"), text)
        for term, text in options.items()
    ]


def synopsis(usages: list[str]) -> str:
    return "++\n".join(re.sub(r"^[a-z][a-z -]*[a-z]", r"*\g<0>*", escaped(line)) for line in usages)


def compose(source: Path, build: Path, footer: str) -> str:
    name = source.name.removesuffix(".1.scd")
    is_program = (build / name).exists()
    command = [f"{build}/{name}"] if is_program else [f"{build}/pprof", name.removeprefix("pprof-")]
    own = read_help(command)
    usages = own.usages

    listing = ["# COMMANDS\n"] if own.commands else []
    for word, summary in own.commands.items():
        if source.with_name(f"{name}-{word}.1.scd").exists():
            listing.append(entry(f"*{name}-{word}*(1)", summary))
        elif name == "pprof":
            listing.append(entry(f"*pprof {word}*", summary))
        else:
            inner = read_help([*command, word])
            usages += inner.usages
            listing += [f"## {word}\n", f"{escaped(summary)}\n", *option_entries(inner.options)]
    if own.options:
        listing += ["# OPTIONS\n", *option_entries(own.options)]

    description, heading, rest = source.read_text().partition("# EXAMPLES\n")
    head = [
        f'{name}(1) "{footer}"\n',
        f"# NAME\n\n{name} - {escaped(own.summary)}\n",
        f"# SYNOPSIS\n\n{synopsis(usages)}\n",
    ]
    return "\n".join([*head, description, *listing, heading + rest])


def typeset(page: str) -> str:
    """With words whole, and ASCII hyphens and quotes: flags are searched for, examples pasted."""
    roff = subprocess.check_output(["scdoc"], input=page, text=True)
    roff = roff.replace("\n.nh\n", "\n.nr HY 0\n")  # .TH would undo that
    return "".join(
        line if line.startswith(".") else re.sub(r"(?<!\\)-", r"\\-", line).replace("'", r"\(aq")
        for line in roff.splitlines(keepends=True)
    )


if __name__ == "__main__":
    sys.stdout.write(typeset(compose(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])))
