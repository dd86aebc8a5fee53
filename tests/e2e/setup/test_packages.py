"""Each package is built from a copy of the checkout, and runs the main job once that has gone."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from support.cli import ROOT, command, parse_records, unavailable
from support.media import frame_times

pytestmark = pytest.mark.long
BUILDING = {"timeout": 3000}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # conda's compilers need a path without spaces.
    for name in ("PYTHONPATH", "GST_PLUGIN_PATH", "GI_TYPELIB_PATH", "GST_REGISTRY"):
        monkeypatch.delenv(name)
    command("git", "clone", ROOT, "checkout")
    return tmp_path / "checkout"


def check_main_job(programs, checkout, shared, yolox):
    shutil.rmtree(checkout)
    bare = {"env": {"HOME": str(Path.cwd()), "PATH": "/usr/bin:/bin"}, "timeout": 600}
    video = shared / "data/video/vtest.avi"
    job = ("--model", yolox, "--classes", "person", "--json", "-", "--out", "out.mp4")
    records = parse_records(command(programs / "vidette", "run", video, *job, **bare).stdout)
    assert len(records) == len(frame_times("out.mp4")) == 795
    script = "import sys, vidette; print(len(next(vidette.run(*sys.argv[1:], classes=[0])).boxes))"
    people = command(programs / "python", "-c", script, video, yolox, **bare).stdout
    assert int(people) == len(records[0]["objects"]) >= 3
    print(report := command(programs / "vidette", "doctor", **bare).stdout)
    assert "openvino" in report


def test_pip(checkout, shared, yolox):
    command(sys.executable, "-m", "venv", "--system-site-packages", "venv")
    command("venv/bin/pip", "install", f"git+file://{checkout}", **BUILDING)
    check_main_job(Path("venv/bin").resolve(), checkout, shared, yolox)


def test_conda(checkout, shared, yolox):
    conda = shutil.which("micromamba") or unavailable("there is no micromamba")
    create = (conda, "create", "--yes", "--override-channels", "--prefix")
    command(*create, Path("builder").resolve(), "-c", "conda-forge", "rattler-build", **BUILDING)
    channel, prefix = Path("channel").resolve(), Path("installed").resolve()
    recipe = ("--recipe", checkout / "packaging/conda", "--output-dir", channel, "--test", "skip")
    fast = ("--package-format", "conda:1")
    plain = {key: value for key, value in os.environ.items() if not key.endswith("_PATH")}
    command("builder/bin/rattler-build", "build", *recipe, *fast, env=plain, **BUILDING)
    command(*create, prefix, "-c", channel, "-c", "conda-forge", "vidette", **BUILDING)
    shutil.rmtree(channel)
    check_main_job(prefix / "bin", checkout, shared, yolox)
