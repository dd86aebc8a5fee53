"""What is installed: its symbols, its headers, and its behaviour with parts missing."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from support.cli import BUILD, ROOT, command, vidette
from support.media import picture


def test_the_exported_symbols_are_the_listed_ones():
    nm = shutil.which("nm") or command("g++", "-print-prog-name=nm").stdout.strip()
    table = command(nm, "--dynamic", "--defined-only", "--demangle", BUILD / "lib/libvidette.so")
    exported = {line.split(" ", 2)[2] for line in table.stdout.splitlines()}
    assert exported == set((ROOT / "tests/e2e/setup/exported_symbols.txt").read_text().splitlines())


def test_the_documented_program_builds_from_the_public_headers_alone(finder):
    page = (ROOT / "docs/cpp.md").read_text()
    Path("main.cpp").write_text(page.split("```cpp\n")[1].split("```")[0])
    flags = shlex.split(command("pkg-config", "--cflags", "--libs", "vidette").stdout)
    command("g++", "-std=c++20", "-Wall", "-Wextra", "-Werror", "main.cpp", *flags, "-o", "main")
    picture().save("in.png")
    assert command("./main", "in.png", finder).stdout == "0 red 64 48\n"


def test_doctor_is_content_here():
    report = vidette("doctor").stdout
    assert "BROKEN" not in report
    assert "missing" not in report


def test_a_moved_installation_works_and_names_a_missing_backend(finder):
    command("cmake", "--install", BUILD, "--prefix", "first")
    os.rename("first", "second place")
    program = Path("second place/bin/vidette")
    environment = {**os.environ, "GST_PLUGIN_PATH": "", "GST_REGISTRY": "registry.bin"}
    picture().save("in.png")
    command(program, "run", "in.png", "--model", finder, env=environment)

    own = {**environment, "PYTHONPATH": "second place/share/vidette/python"}
    script = "import sys, vidette; print(*next(vidette.run(*sys.argv[1:])).labels)"
    script += "; print(open('/proc/self/maps').read())"
    printed = command(sys.executable, "-c", script, "in.png", finder, env=own).stdout
    assert printed.startswith("red\n")
    assert str(BUILD) not in printed

    missing = "second place/lib/vidette/libvidette-backend-onnxruntime.so"
    Path(missing).unlink()
    assert missing in command(program, "doctor", env=environment).stdout
    assert "openvino on cpu" in command(program, "inspect", finder, env=environment).stdout

    for backend in Path("second place/lib/vidette").iterdir():
        backend.unlink()
    report = command(program, "doctor", status=1, env=environment).stdout
    assert missing in report
    assert "only what GStreamer's plugins read" in report
    assert (
        missing
        in command(program, "run", "in.png", "--model", finder, status=1, env=environment).stderr
    )


def test_the_shell_completes_commands_and_options():
    def offers(*words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _vidette'
        script += '; echo "${COMPREPLY[@]}"'
        completion = ROOT / "packaging/completion.bash"
        return command("bash", "-c", script, completion, "vidette", *words).stdout.split()

    assert offers("c") == ["cluster", "compile"]
    assert offers("models", "") == ["pull", "export"]
    assert offers("run", "in.mp4", "--model", "m", "--sn") == ["--snapshots"]
    assert offers("cluster", "run", "--add") == ["--address"]
    assert offers("run", "in") == []


def test_optional_parts_can_be_switched_off():
    switches = [f"-DVIDETTE_WITH_{part}=OFF" for part in ("BROKERS", "NVR", "OPENVINO", "PYTHON")]
    command("cmake", "-G", "Ninja", "-S", ROOT, "-B", "out", *switches)
    steps = command("ninja", "-C", "out", "-t", "commands", "all").stdout
    assert "backend-onnxruntime" in steps
    for word in ("broker-", "vidette_nvr", "backend-openvino", "nanobind", "VIDETTE_NVR"):
        assert word not in steps
