"""Starts the command line that was installed with this package."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).resolve().parents[4] / "bin/vidette"
    os.environ.setdefault("VIDETTE_PYTHON", sys.executable)
    os.execv(program, [str(program), *sys.argv[1:]])


if __name__ == "__main__":
    main()
