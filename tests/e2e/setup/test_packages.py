"""Each package is installed as a user would, and runs without the checkout and the toolchain."""

import os
import re
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest
from support.cameras import Camera, watch
from support.cli import ENVIRONMENT, ROOT, command, only_box, parse_records, unavailable
from support.media import RED, frame_times, moving, picture, red_at
from support.processes import Process, free_port
from support.quirky_cameras import certificate

pytestmark = pytest.mark.long
SLOW = {"timeout": 3000}
TOOLCHAIN = ("CONDA_PREFIX", "OPENVINO_INCLUDE_DIR", "GST_REGISTRY", "PYTHONPATH", "G_DEBUG")
# What a user's shell has: proxies and certificates, but nothing of scripts/env.
PLAIN = {
    name: value
    for name, value in ENVIRONMENT.items()
    if name not in TOOLCHAIN and not name.endswith("_PATH")
}
PLAIN["PATH"] = ENVIRONMENT["PATH"].partition(f"{sys.prefix}/bin:")[2]


def bare(*arguments):
    """The command, where the checkout and the cache are empty and PATH is the system's."""
    hide = 'mount -t tmpfs none "$0" && mount -t tmpfs none "$1" && shift && exec env "$@"'
    cache = Path(sys.prefix).parents[1]
    unset = [f"--unset={name}" for name in os.environ if name not in PLAIN]
    variables = (*unset, f"HOME={Path.cwd()}", "PATH=/usr/bin:/bin")
    return ("unshare", "-rm", "sh", "-c", hide, ROOT, cache, *variables, *arguments)


def new_venv(folder, *packages):
    command("/usr/bin/python3", "-m", "venv", folder, env=PLAIN)
    command(folder / "bin/pip", "install", "--no-compile", *packages, env=PLAIN, **SLOW)
    return folder / "bin"


@pytest.fixture(scope="module")
def wheel():
    return Path(command(ROOT / "scripts/package", "wheel", env=ENVIRONMENT, **SLOW).stdout.strip())


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    return new_venv(tmp_path_factory.mktemp("a place") / "venv", wheel)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # conda's compilers need a path without spaces.
    command("git", "clone", ROOT, "checkout")
    return tmp_path / "checkout"


def check_main_jobs(run, programs, video, model):
    job = ("--model", model, "--classes", "person", "--json", "-", "--out", "out.mp4")
    done = run(programs / "vidette", "run", video, *job)
    records = parse_records(done.stdout)
    assert len(records) == len(frame_times("out.mp4")) == 795
    assert not re.search("warning|error", done.stderr, re.IGNORECASE)
    script = "import sys, vidette; print(len(next(vidette.run(*sys.argv[1:], classes=[0])).boxes))"
    people = run(programs / "python", "-c", script, video, model).stdout
    assert int(people) == len(records[0]["objects"]) >= 3
    run(programs / "vidette", "sample", "street.mp4")
    cameras = ("--demo", "street.mp4", "--model", model, "--listen", "0", "--duration", "10")
    run(programs / "vidette", "nvr", *cameras)
    assert sum(len(frame_times(file)) for file in Path("vidette-demo").rglob("*.mkv")) >= 20
    report = run(programs / "vidette", "doctor").stdout
    assert re.search("openvino .* on cpu", report)
    return report


def run_bare(*arguments):
    return command(*bare(*arguments), timeout=600)


def test_the_wheel_runs_the_main_jobs(wheel, programs, shared, yolox):
    assert wheel.stat().st_size < 150e6
    report = check_main_jobs(run_bare, programs, shared / "data/video/vtest.avi", yolox)
    assert not re.search("missing|cannot|BROKEN", report), report
    (licences,) = programs.parent.rglob("licences/README.md")
    assert re.search(r"\| x264 \|.* GPL", licences.read_text())


def test_pip_builds_from_a_git_url(checkout, shared, yolox):
    programs = new_venv(Path("venv").resolve(), f"git+file://{checkout}")
    shutil.rmtree(checkout)
    check_main_jobs(run_bare, programs, shared / "data/video/vtest.avi", yolox)


def test_the_wheel_reads_a_camera_over_tls_and_serves_video(programs, finder):
    fingerprint, address, port = certificate("own"), f"127.0.0.1:{free_port()}", free_port()
    tls = {"rtspEncryption": "optional", "rtspServerKey": "own.key", "rtspServerCert": "own.pem"}
    Camera(rtspsAddress=address, **tls).start()
    job = ("--model", finder, "--fingerprint", fingerprint, "--json", "-", "--serve", f"{port}/out")
    run = Process(*bare(programs / "vidette", "run", f"rtsps://{address}/cam", *job)).start()
    run.until(lambda: len(run.lines()) > 10)
    assert watch(f"rtsp://127.0.0.1:{port}/out")
    assert run.stop(signal.SIGTERM) in (0, 128 + signal.SIGTERM)
    only_box(next(own for own in parse_records(run.out.read_text()) if own["objects"]), RED, 3)


def test_the_wheel_keeps_the_systems_plugins_out_and_runs_pipelines(programs, finder):
    Path("count.py").write_text("def process(frame):\n    return {'boxes': len(frame.boxes)}\n")
    Path("theirs").mkdir()
    shutil.copy(f"{sys.prefix}/lib/gstreamer-1.0/libgstapp.so", "theirs")
    pipeline = f"vdtsource location={moving('in.mkv')} ! vdtdetect model={finder} ! "
    pipeline += "vdtpython module=count.py ! vdtpublish method=file file-path=out.jsonl ! fakesink"
    launch = (programs / "vidette-gst-launch", "--quiet", *pipeline.split())
    assert run_bare("GST_PLUGIN_PATH=theirs", *launch).stderr == ""
    records = parse_records(Path("out.jsonl").read_text())
    assert [record["custom"] for record in records] == [{"boxes": 1}] * 20


def test_programs_are_built_against_the_wheel(programs, finder):
    (folder,) = programs.parent.rglob("vidette_prefix/lib/pkgconfig")
    Path("main.cpp").write_text(
        (ROOT / "docs/cpp.md").read_text().split("```cpp\n")[1].split("```")[0]
    )
    shutil.copy(ROOT / "examples/existing-app/player.c", ".")
    for compiler, source, package in (
        (("g++", "-std=c++20"), "main.cpp", "vidette"),
        (("gcc",), "player.c", "vidette-gst"),
    ):
        flags = run_bare(f"PKG_CONFIG_PATH={folder}", "pkg-config", "--cflags", "--libs", package)
        run_bare(*compiler, source, *shlex.split(flags.stdout), "-o", Path(source).stem)
    picture().save("in.png")
    assert run_bare("./main", "in.png", finder).stdout == "0 red 64 48\n"
    records = parse_records(run_bare("./player", moving("in.mkv"), finder, "fakesink").stdout)
    only_box(records[0], red_at(0), 3)


def test_the_wheel_shares_a_process_with_opencv_and_pytorch(wheel, finder):
    python = new_venv(Path("venv").resolve(), wheel, "opencv-python", "torch") / "python"
    moving("in.mkv")
    steps = {
        "cv2": "assert cv2.VideoCapture('in.mkv').read()[1].shape == (200, 320, 3)",
        "torch": "assert str(torch.ones(2, 2) @ torch.ones(2)) == 'tensor([2., 2.])'",
        "vidette": "for backend in ('onnxruntime', 'openvino'): assert 20 == sum(len(own.boxes) for"
        f" own in vidette.run('in.mkv', '{finder}', backend=backend, out='out.mp4'))",
    }
    for order in (list(steps), list(reversed(steps))):
        script = "".join(f"import {name}\n{steps[name]}\n" for name in order)
        run_bare(python, "-c", script + "\n".join(steps.values()))
    shutil.rmtree("venv")


def test_the_containers_steps_work_in_a_bare_debian(wheel, shared, yolox, tmp_path):
    if os.geteuid() != 0 or not shutil.which("debootstrap"):
        unavailable("this needs root and debootstrap")
    root = tmp_path / "root"
    command("debootstrap", "--variant=minbase", "stable", root, env=PLAIN, **SLOW)
    # A container engine lends these to a build. The certificates are for a proxy, if there is one.
    shutil.copy("/etc/hosts", root / "etc")
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", root / "lent.crt")
    variables = {name: value for name, value in PLAIN.items() if name.lower().endswith("_proxy")}
    variables |= {"PATH": "/usr/sbin:/usr/bin", "PIP_CERT": "/lent.crt"}
    state = {"USER": "root", "WORKDIR": "/"}

    def inside(*arguments):
        mount = 'mount -t proc none "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$@"'
        user = (f"--userspec={state['USER']}:{state['USER']}", root)
        start = ("env", f"--chdir={state['WORKDIR']}", f"HOME=/home/{state['USER']}", *arguments)
        namespace = ("unshare", "-m", "sh", "-c", mount, root)
        return command(*namespace, *user, *start, env=variables, **SLOW)

    steps = (ROOT / "packaging/Containerfile").read_text().replace("\\\n", "")
    for step, rest in re.findall(r"^([A-Z]+) (.*)", steps, re.MULTILINE):
        if step == "RUN":
            inside("sh", "-c", rest)
        elif step == "COPY":
            assert wheel.match(rest.split()[0])
            shutil.copy(wheel, root / rest.split()[1].lstrip("/"))
        elif step == "ENV":
            variables["PATH"] = rest.removeprefix("PATH=").replace("$PATH", variables["PATH"])
        else:
            state[step] = rest
    assert int(inside("id", "-u").stdout) != 0

    os.chdir(root / "data")
    for file in (shared / "data/video/vtest.avi", yolox):
        shutil.copy(file, ".")
    report = check_main_jobs(inside, Path("/opt/vidette/bin"), "vtest.avi", yolox.name)
    assert re.search("font +DejaVu Sans", report)
    os.chdir(tmp_path)
    shutil.rmtree(root)


def test_conda(checkout, shared, yolox):
    conda = shutil.which("micromamba") or unavailable("there is no micromamba")
    create = (conda, "create", "--yes", "--override-channels", "--prefix")
    command(*create, Path("builder").resolve(), "-c", "conda-forge", "rattler-build", **SLOW)
    channel, prefix = Path("channel").resolve(), Path("installed").resolve()
    recipe = ("--recipe", checkout / "packaging/conda", "--output-dir", channel, "--test", "skip")
    fast = ("--package-format", "conda:1")
    headers = {"OPENVINO_INCLUDE_DIR": ENVIRONMENT["OPENVINO_INCLUDE_DIR"]}
    command("builder/bin/rattler-build", "build", *recipe, *fast, env=PLAIN | headers, **SLOW)
    command(*create, prefix, "-c", channel, "-c", "conda-forge", "vidette", **SLOW)
    shutil.rmtree(channel)
    shutil.rmtree(checkout)
    check_main_jobs(run_bare, prefix / "bin", shared / "data/video/vtest.avi", yolox)
