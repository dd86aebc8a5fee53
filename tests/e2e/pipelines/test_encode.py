"""Every codec, played back by FFmpeg."""

import numpy as np
import pytest
from PIL import Image
from support.cli import vidette
from support.media import clip, ffmpeg, first_frame, frame_times, moving, probe
from support.pipelines import launch

CODECS = ["h264", "h265", "av1"]
ORANGE = (220, 120, 40)


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize(
    ("matrix", "levels", "signalled"),
    [("bt709", "tv", True), ("smpte170m", "pc", True), ("bt709", "tv", False)],
)
def test_colours_come_back_as_they_went_in(codec, matrix, levels, signalled):
    scale = ("-vf", f"scale=out_color_matrix={matrix}:out_range={levels}")
    tags = ("-colorspace", matrix, "-color_primaries", matrix, "-color_trc", matrix)
    clip("in.mp4", *scale, *tags, "-color_range", levels, image=Image.new("RGB", (130, 98), ORANGE))
    encoder = f"vdtencode codec={codec} signal-bt709={signalled} bitrate=0"
    launch(f"vdtsource location=in.mp4 ! {encoder} ! mp4mux ! filesink location=out.mp4")
    (stream,) = probe("out.mp4", "stream=codec_name,color_space,color_range")["streams"]
    assert stream["codec_name"] == codec.replace("h265", "hevc")
    if signalled:
        assert (stream["color_space"], stream["color_range"]) == (matrix, levels)
    assert np.abs(first_frame("out.mp4")[50, 60] - ORANGE).max() <= (3 if signalled else 5)


@pytest.mark.parametrize("reader", ["ffmpeg", "gstreamer"])
def test_full_range_without_a_matrix_keeps_its_levels(reader):
    """As many cameras send it."""
    grey = ("-f", "lavfi", "-i", "color=0x202020:128x96", "-frames:v", 3)
    ffmpeg(*grey, "-pix_fmt", "yuvj420p", "-c:v", "libx264", "-colorspace", "unknown", "in.mp4")
    source = f"vdtsource location=in.mp4 reader={reader}"
    launch(f"{source} ! vdtencode ! mp4mux ! filesink location=out.mp4")
    assert np.abs(first_frame("out.mp4")[50, 60].astype(int) - 32).max() <= 2
    launch(f"{source} ! video/x-raw,format=RGB ! filesink location=out.raw")
    assert np.fromfile("out.raw", np.uint8).mean() == pytest.approx(32, abs=2)


@pytest.mark.parametrize("codec", CODECS)
def test_bitrate_keyframes_and_b_frames_are_as_asked(codec):
    noise = "videotestsrc num-buffers=90 pattern=zone-plate kx2=20 ky2=20 kt=9 kxt=3"
    size = "video/x-raw,width=256,height=192"
    sizes = []
    for bitrate in (100, 600):
        encoder = f"vdtencode codec={codec} bitrate={bitrate} key-int-max=15 b-frames=2"
        launch(f"{noise} ! {size} ! {encoder} ! mp4mux ! filesink location=out.mp4")
        frames = probe("out.mp4", "frame=key_frame,pict_type,pkt_size")["frames"]
        sizes.append(sum(int(frame["pkt_size"]) for frame in frames) * 8 / 3000)
        keys = [index for index, frame in enumerate(frames) if frame["key_frame"]]
        assert np.diff([*keys, 90]).max() <= 15
        assert codec == "av1" or "B" in {frame["pict_type"] for frame in frames}
        assert np.diff(frame_times("out.mp4")) == pytest.approx([1 / 30] * 89, abs=0.002)
    assert sizes[1] > 1.5 * sizes[0]
    assert sizes[1] < 900


@pytest.mark.parametrize("codec", CODECS[1:])
@pytest.mark.parametrize("name", ["out.mp4", "out.mkv"])
def test_the_command_line_writes_it_quietly(finder, codec, name):
    done = vidette(
        "run", moving("in.mkv", size=(321, 201)), "--model", finder, "--out", name, "--codec", codec
    )
    assert done.stderr.startswith("20 frames")
    assert frame_times(name) == pytest.approx([index / 25 for index in range(20)], abs=0.002)
