"""Starts the programs that were installed with the package, without the time to import it."""

import os
import signal
import sys
import sysconfig
from pathlib import Path

PREFIX = Path(__file__).resolve().parents[3]


def start(name: str) -> None:
    os.environ.setdefault("VIDETTE_PYTHON", sys.executable)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    program = PREFIX / "bin" / name
    os.execv(program, [str(program), *sys.argv[1:]])


def vidette() -> None:
    start("vidette")


def gst_launch() -> None:
    # vdtpython embeds Python, which finds its packages from the first python3 on PATH.
    library = Path(*sysconfig.get_config_vars("LIBDIR", "INSTSONAME"))
    os.environ.setdefault("VIDETTE_LIBPYTHON", str(library))
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    start("gst-launch-1.0")


def gst_inspect() -> None:
    start("gst-inspect-1.0")
