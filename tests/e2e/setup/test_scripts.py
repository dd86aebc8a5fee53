"""Setting up on a machine that has no conda."""

import hashlib
import os
import platform
import shutil
from pathlib import Path

import pytest
from support.cli import ENVIRONMENT, ROOT, command
from support.server import serving

TOOLS = "bash chmod curl dirname mkdir mv rm sha256sum uname"
PROGRAM = b"#!/bin/sh\necho micromamba\n"
NAME = "micromamba-linux-" + {"x86_64": "64"}.get(platform.machine(), platform.machine())


@pytest.fixture
def find_conda(_in_own_folder):
    for folder in ("tools", "served"):
        Path(folder).mkdir()
    for tool in TOOLS.split():
        Path("tools", tool).symlink_to(shutil.which(tool))
    with serving("served") as server:
        environment = {
            "PATH": os.path.abspath("tools"),
            "VIDETTE_CACHE": os.path.abspath("cache"),
            "VIDETTE_MICROMAMBA_URL": server.url,
        }
        script = ("bash", "-c", 'source "$0"; find_conda', ROOT / "scripts/setup.sh")
        yield lambda status=0: command(*script, env=environment, status=status)


def test_micromamba_is_downloaded_once(find_conda):
    Path("served", NAME).write_bytes(PROGRAM)
    Path("served", NAME + ".sha256").write_text(hashlib.sha256(PROGRAM).hexdigest() + "\n")
    program = find_conda().stdout.strip()
    assert command(program).stdout == "micromamba\n"
    assert find_conda().stderr == ""


def test_a_failed_download_says_how_to_get_it(find_conda):
    assert "put it on PATH" in find_conda(status=1).stderr
    Path("served", NAME).write_bytes(PROGRAM)
    Path("served", NAME + ".sha256").write_text("0" * 64)
    assert "does not match its checksum" in find_conda(status=1).stderr
    assert os.listdir("cache/bin") == []


def test_a_conda_on_the_path_is_preferred(find_conda):
    Path("tools/conda").symlink_to(shutil.which("true"))
    assert find_conda().stdout.endswith("tools/conda\n")


def test_the_scripts_keep_the_callers_folder_and_output():
    assert command(ROOT / "scripts/env", "pwd", env=ENVIRONMENT).stdout == f"{Path.cwd()}\n"
    assert command(ROOT / "vidette", "--version", env=ENVIRONMENT).stdout.startswith("vidette 0.")
