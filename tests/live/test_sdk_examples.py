from support.cameras import Camera, watch
from support.cli import BUILD, ROOT, command
from support.media import frame_times, moving, probe
from support.processes import Process, listens, wait_until


def test_the_examples_build_and_work(model):
    paths = f"-DCMAKE_PREFIX_PATH={ROOT};{BUILD}"
    command("cmake", "-G", "Ninja", "-S", ROOT / "examples/sdk", "-B", "sdk", paths)
    command("cmake", "--build", "sdk", "--parallel", 1, timeout=300)

    assert "encoded with" in command("sdk/transcode", moving("in.mkv"), "out.mp4", "h265").stdout
    assert probe("out.mp4", "stream=codec_name")["streams"][0]["codec_name"] == "hevc"
    assert len(frame_times("out.mp4")) == 20

    camera = Camera().start()
    health = Process("sdk/telemetry", model[1], camera.url).start()
    health.until(lambda: f"{camera.url}: online" in health.out.read_text())
    health.kill()

    dashboard = Process("sdk/dashboard", 0).start()
    (url,) = dashboard.until(dashboard.lines)
    seen = watch(url)[1]
    assert seen.shape == (540, 960, 3)
    assert (seen[25:55, 25:120] > 200).all(axis=2).mean() > 0.05  # The first title.
    dashboard.stop()
    wait_until(lambda: not listens(int(url.split(":")[2].split("/")[0])))
