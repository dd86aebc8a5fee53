import os
import signal
from pathlib import Path

import pytest
from support import processes, tiny_models
from support.cli import RELEASED, ROOT, command, unavailable

# A shell starts background jobs with Ctrl-C ignored, and what the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    folder = tmp_path / "a folder"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("G_DEBUG", "fatal-warnings")


@pytest.fixture(autouse=True)
def _nothing_left_running():
    yield
    while processes.STARTED:
        processes.STARTED.pop().kill()


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIDETTE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    folder = ROOT / os.environ.get("VIDETTE_TEST_DATA", "../shared")
    if not (folder / "models").is_dir():
        unavailable(f"real models and data are not in {folder}; set VIDETTE_TEST_DATA")
    return folder.resolve()


def _examples_to_try():
    """Today's are tried as well once they differ."""
    same = command("git", "-C", ROOT, "diff", "--quiet", RELEASED, "--", "examples", status=None)
    return ["released"] if same.returncode == 0 else ["released", "current"]


@pytest.fixture(scope="session", params=_examples_to_try())
def examples(request, tmp_path_factory):
    if request.param == "current":
        return ROOT / "examples"
    folder = tmp_path_factory.mktemp("released")
    packed = ("archive", "--output", folder / "examples.tar", RELEASED, "examples")
    if command("git", "-C", ROOT, *packed, status=None).returncode != 0:
        unavailable(f"the checkout's history does not have {RELEASED}")
    command("tar", "-xf", "examples.tar", cwd=folder)
    return folder / "examples"


@pytest.fixture
def software_gpu(monkeypatch):
    """For the processes that a test starts, Mesa's software drivers stand in for a GPU."""
    if "VIDETTE_TEST_VULKAN" not in os.environ:
        unavailable("scripts/test installs a software Vulkan driver")
    monkeypatch.setenv("VK_DRIVER_FILES", os.environ["VIDETTE_TEST_VULKAN"])
    monkeypatch.setenv("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")
    monkeypatch.setenv("GST_GL_WINDOW", "surfaceless")
    monkeypatch.setenv("GST_GL_PLATFORM", "egl")
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")


@pytest.fixture(scope="session")
def yolox(shared):
    return shared / "models/detect/yolox_nano.onnx"


@pytest.fixture(scope="session")
def finder(tmp_path_factory) -> Path:
    return tiny_models.finder(tmp_path_factory.mktemp("models") / "finder.onnx", (320, 320))
