"""`vidette cluster run`, on real Ray nodes on loopback."""

import contextlib
import itertools
import os
import re
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from support import tiny_models
from support.cameras import Camera
from support.cli import VIDETTE, only_box, parse_records, refusal, table, vidette
from support.media import RED, frame_times, moving
from support.processes import Process, free_port

HOSTS = itertools.count(2)  # Ray would swap 127.0.0.1 for an outer address.
TABLES = ("json", "csv", "events", "counts", "movements", "tracks")


class Node(Process):
    def __init__(self, *arguments):
        ray = (sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus", 1)
        small = ("--object-store-memory", 80 << 20, "--dashboard-agent-listen-port", 0)
        own = ("--node-ip-address", f"127.0.0.{next(HOSTS)}")
        super().__init__(*ray, *small, *own, *arguments, start_new_session=True)
        self.host = own[1]
        self.start().until(
            lambda: "Ray runtime started" in self.out.read_text() + self.messages(), 180
        )

    def kill(self):
        """As when its machine goes: every process of its session, at once."""
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(ProcessLookupError):
                if self.process and os.getsid(int(entry.name)) == self.process.pid:
                    os.kill(int(entry.name), signal.SIGKILL)
        self.process.wait()


@pytest.fixture
def head(monkeypatch):
    """Gives a head's address. Its folder is short enough for Unix sockets."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")  # Else it asks cloud services.
        monkeypatch.setenv("HOME", home)
        monkeypatch.setenv("RAY_AUTH_TOKEN", os.urandom(32).hex())
        monkeypatch.setenv("RAY_TMPDIR", home)
        monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        monkeypatch.setenv("RAY_health_check_period_ms", "500")
        port = free_port()
        node = Node("--head", "--port", port, "--include-dashboard=false")
        yield f"{node.host}:{port}"
        node.kill()


def archive(count):
    moving("in.mkv", 30)
    for number in range(count):
        Path(f"archive/{number % 2}").mkdir(parents=True, exist_ok=True)
        shutil.copy("in.mkv", f"archive/{number % 2}/clip {number // 2}.mkv")


def job(model, folder):
    tables = [word for name in TABLES for word in (f"--{name}", f"{folder}/{name}")]
    own = ("--out", f"{folder}/out", "--mot", f"{folder}/mot")
    line = (
        "--line",
        "gate=100,0,100,100%",
        "--zone=a=0,0,90,0,0,400",
        "--zone=b=120,0,320,0,120,400",
    )
    return "archive", "--model", model, "--backend", "onnxruntime", *line, *tables, *own


def results_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        str(path.relative_to(folder)): frame_times(path)
        if path.suffix == ".mkv"
        else sorted(path.read_text().splitlines())
        for path in files
    }


def test_an_archive_outlasts_a_node_and_equals_one_machines_results(head):
    archive(8)
    model = tiny_models.finder("slow.onnx", delay=2)
    second = Node("--address", head)
    run = Process(VIDETTE, "cluster", "run", *job(model, "many"), "--address", head).start()
    run.until(lambda: len(list(Path("many").glob("out/*/*.partial"))) == 2, 180)
    second.kill()
    assert run.process.wait(240) == 0, run.messages()
    vidette("run", *job(model, "one"))
    assert results_in("many") == results_in("one")
    assert len(results_in("many")["json"]) == 8 * 30
    assert [row["type"] for row in table("many/events")].count("crossing") == 8
    assert len(list(Path(".vidette-cluster").iterdir())) == 8


@pytest.mark.long
def test_a_local_cluster_resumes_after_a_kill_and_reports_a_bad_file():
    archive(6)
    model = tiny_models.finder("slow.onnx", delay=2)
    run = Process(VIDETTE, "cluster", "run", *job(model, "many")).start()
    run.until(lambda: any(not path.suffix for path in Path(".vidette-cluster").glob("*")), 180)
    run.kill()
    Path("archive/bad.mp4").write_text("no video")
    messages = vidette("cluster", "run", *job(model, "many"), status=1).stderr
    assert re.search("[1-5] of 7 files were finished by an earlier run", messages)
    assert "error: " in messages
    assert "bad.mp4" in messages
    Path("archive/bad.mp4").unlink()
    Path("many/mot/0/clip 0.txt").unlink()
    assert "30 frames" in vidette("cluster", "run", *job(model, "many")).stderr
    vidette("run", *job(model, "one"))
    assert results_in("many") == results_in("one")
    assert "absent.onnx" in refusal("cluster", "run", *job("absent.onnx", "many"))
    assert results_in("many") == results_in("one")


@pytest.mark.long
def test_a_camera_on_a_lost_node_moves_to_another(head, model):
    url = Camera().start().url
    second = Node("--address", head)
    options = ("--address", head, "--cameras-per-worker", 1, "--json", "-", "--csv", "out.csv")
    run = Process(VIDETTE, "cluster", "run", url, url, *model, *options).start()

    def starts():
        records = parse_records("".join(line + "\n" for line in run.lines()))
        return [record for record in records if record["sequence"] == 3]

    run.until(lambda: len(starts()) == 2, 180)
    second.kill()
    Node("--address", head)
    only_box(run.until(lambda: starts()[2:], 180)[0], RED, 4)
    assert run.stop() == 0, run.messages()
    assert len(set(re.findall(r": on [\d.]+, node (\w+)", run.messages()))) == 3
    rows = table("out.csv")
    assert {(row["source"], row["label"]) for row in rows} == {(url, "red"), (url + "-2", "red")}


def test_what_a_cluster_cannot_do_is_refused(model):
    moving("in.mkv")
    for arguments, cause in (
        (("in.mkv", "--show"), "'show' works only in a single process"),
        (("in.mkv", "rtsp://127.0.0.1:1/cam"), "not both"),
        (("in.mkv", "--json", "in.mkv"), "in.mkv"),
    ):
        assert cause in refusal("cluster", "run", *arguments, *model, status=2)
