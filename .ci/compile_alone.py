"""Checks that each source file compiles alone, and not only with the rest of its folder."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def commands(build: Path) -> Iterator[list[str]]:
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if "/Unity/" not in entry["file"] or "/tests/" in entry["file"].removeprefix(str(build)):
            continue
        words = shlex.split(entry["command"])
        flags = words[: words.index("-o")]
        for source in re.findall(r'^#include "(.*)"', Path(entry["file"]).read_text(), re.M):
            yield [*flags, "-fsyntax-only", source]


def main(build: Path) -> int:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        statuses = pool.map(lambda words: subprocess.call(words, cwd=build), commands(build))
        return int(any(list(statuses)))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
