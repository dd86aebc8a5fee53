"""What is installed: its symbols, its headers, and its behaviour with parts missing."""

import os
import shutil
from pathlib import Path

from support.cli import BUILD, ROOT, command, vidette
from support.media import picture


def test_the_exported_symbols_are_the_listed_ones():
    nm = shutil.which("nm") or command("g++", "-print-prog-name=nm").stdout.strip()
    table = command(nm, "--dynamic", "--defined-only", "--demangle", BUILD / "lib/libvidette.so")
    exported = {line.split(" ", 2)[2] for line in table.stdout.splitlines()}
    assert exported == set((ROOT / "tests/setup/exported_symbols.txt").read_text().splitlines())


def test_the_documented_program_builds_from_the_public_headers_alone(finder):
    page = (ROOT / "docs/cpp.md").read_text()
    Path("main.cpp").write_text(page.split("```cpp\n")[1].split("```")[0])
    libraries = BUILD / "lib"
    flags = (f"-I{ROOT / 'include'}", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lvidette")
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

    missing = "second place/lib/vidette/libvidette-backend-onnxruntime.so"
    Path(missing).unlink()
    assert missing in command(program, "doctor", env=environment).stdout
    assert "openvino on cpu" in command(program, "inspect", finder, env=environment).stdout

    for backend in Path("second place/lib/vidette").iterdir():
        backend.unlink()
    report = command(program, "doctor", status=1, env=environment).stdout
    assert missing in report
    assert "reading video   all elements are present" in report
    assert (
        missing
        in command(program, "run", "in.png", "--model", finder, status=1, env=environment).stderr
    )
