"""The shaders on Mesa's software renderer, against the CPU's results."""

import numpy as np
import pytest
from PIL import Image
from support import tiny_models
from support.cli import box, command, iou, only_box, run, unavailable
from support.media import clip, ffmpeg, first_frame, frame_times, moving, red_at
from support.pipelines import failure_of, launch, pipeline_of, play, records_of, split

FORMATS = ["RGBA", "NV12", "I420"]
WIDTH, HEIGHT = 640, 480


@pytest.fixture(autouse=True)
def _headless(monkeypatch):
    monkeypatch.setenv("GST_GL_WINDOW", "surfaceless")
    monkeypatch.setenv("GST_GL_PLATFORM", "egl")
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
    trial = ("gltestsrc", "num-buffers=1", "!", "fakesink")
    if command("gst-launch-1.0", *trial, status=None).returncode != 0:
        unavailable("OpenGL needs Mesa: the packages libegl-mesa0 and libgl1-mesa-dri")


def on_gpu(source, form):
    return f"{source} ! videoconvert ! video/x-raw,format={form} ! glupload"


def scenery(path="in.mp4", *options):
    pattern = f"testsrc2=size={WIDTH}x{HEIGHT},gblur=sigma=1.5"
    ffmpeg("-f", "lavfi", "-i", pattern, "-frames:v", 1, "-pix_fmt", "yuv420p", *options, path)
    return f"vdtsource location={path}"


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "rules",
    ['"resize":"letterbox"', '"resize":"center-crop","filter":"smooth-bicubic"'],
)
def test_tensors_equal_the_cpus(form, rules):
    with open("info.json", "w") as file:
        file.write(f'{{"input":{{{rules},"normalization":"0..255"}}}}')
    source = f"{scenery()} ! videoconvert ! video/x-raw,format={form}"
    rest = "vdtpreprocess model-info=info.json tensor-width=200 tensor-height=176 ! filesink"
    launch(f"{source} ! {rest} location=cpu.raw")
    launch(f"{source} ! glupload ! video/x-raw(memory:GLMemory) ! {rest} location=gpu.raw")
    cpu, gpu = (np.fromfile(f"{name}.raw", np.float32) for name in ("cpu", "gpu"))
    assert cpu.size >= 3 * 200 * 176
    assert cpu.std() > 50
    assert np.abs(cpu - gpu).mean() < 0.6
    assert np.percentile(np.abs(cpu - gpu), 99) <= (5 if "smooth" in rules else 2.5)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "style", ["", "blur=red", "pixelate=red draw=true", "hide-area=0,0,80%,10%,30%,90%"]
)
def test_drawing_and_hiding_equal_the_cpus(finder, form, style):
    source = f"{scenery()} ! videoconvert ! video/x-raw,format={form} ! vdtinfer model={finder}"
    steps = f"vdttrack ! vdtzones lines=gate=10%,10%,90%,80% ! vdtoverlay {style}"
    launch(f"{source} ! filesink location=plain.raw")
    launch(f"{source} ! {steps} ! filesink location=cpu.raw")
    end = "gldownload ! video/x-raw ! filesink location=gpu.raw"
    launch(f"{source} ! glupload ! {steps} require-zero-copy=true ! {end}")
    plain, cpu, gpu = (
        np.fromfile(f"{name}.raw", np.uint8).astype(int) for name in ("plain", "cpu", "gpu")
    )
    touched = cpu != plain
    assert touched.mean() > 0.01
    if style:
        # The GPU takes the mean of a large cell from a part of its pixels.
        assert np.abs(cpu - gpu)[touched].mean() < 2
    else:
        assert np.abs(cpu - gpu).max() <= 2


@pytest.mark.parametrize("form", FORMATS)
def test_only_small_pictures_leave_the_gpu_until_a_software_encoder_needs_the_frame(form):
    model = tiny_models.finder("finder.onnx", (160, 160))
    strict = "require-zero-copy=true"
    start = on_gpu(f"vdtsource location={moving('in.mkv')}", form)
    middle = f"vdtinfer name=infer model={model} {strict} ! vdtoverlay name=overlay {strict}"
    with pipeline_of(
        f"{start} ! {middle} ! vdtencode name=encode ! mp4mux ! filesink location=out.mp4"
    ) as pipeline:
        assert play(pipeline) is None
        moved = [
            pipeline.get_by_name(name).get_property("bytes-moved")
            for name in ("infer", "overlay", "encode")
        ]
    assert moved[0] == 20 * 160 * 100 * 4
    assert 0 < moved[1] < 20 * 10_000
    assert moved[2] >= 20 * 320 * 200 * 1.5
    assert len(frame_times("out.mp4")) == 20
    assert np.abs(first_frame("out.mp4")[180, 300] - 90).max() < 5

    assert "no encoder here" in failure_of(
        f"{start} ! {middle} ! vdtencode hardware=false {strict} ! fakesink"
    )
    assert "system memory" in failure_of(f"videotestsrc ! {middle} ! fakesink")


def test_the_split_chain_and_motion_work_on_textures(finder):
    start = on_gpu(f"vdtsource location={moving('in.mkv')}", "NV12")
    chain = split(finder, pre="require-zero-copy=true")
    for index, record in enumerate(records_of(f"{start} ! {chain} ! text/x-raw")):
        only_box(record, red_at(index), 2)
    records = run(clip("still.mp4", frames=60), finder, "--motion", "--gpu-frames")
    assert [record["sequence"] for record in records if record["inferred"]] == [0, 50]
    assert (
        sum(record["inferred"] for record in run("in.mkv", finder, "--motion", "--gpu-frames")) > 4
    )


def test_real_models_give_the_same_on_a_turned_video(shared, yolox):
    video = "short.mov"
    ffmpeg("-i", shared / "data/video/vtest.avi", "-frames:v", 2, "-vf", "transpose=1", "side.mp4")
    ffmpeg("-display_rotation", 90, "-i", "side.mp4", "-c", "copy", video)
    pose = ("--then", shared / "models/pose/movenet_single_pose_lightning_ptq.tflite")
    arguments = ("--classes", "person", "--confidence", 0.5, *pose, "--snapshots", "best")
    cpu = run(video, yolox, *arguments, "--out", "cpu.mp4")[0]["objects"]
    gpu = run(video, yolox, *arguments, "--out", "gpu.mp4", "--gpu-frames")[0]["objects"]
    assert len(cpu) == len(gpu) >= 3
    for person in cpu:
        assert max(iou(box(person), box(other)) for other in gpu) > 0.95
    assert "keypoints" in str(gpu)
    assert np.abs(first_frame("cpu.mp4") - first_frame("gpu.mp4")).mean() < 4
    assert Image.open("best/short_1.jpg").height > 40


def test_masks_are_drawn_as_on_the_cpu(shared):
    model = shared / "models/agpl/yolov8n_256_quant_pc_ii_seg_coco-st.tflite"
    ffmpeg(
        "-i",
        shared / "data/images/bus.jpg",
        "-vf",
        "scale=400:544",
        "-pix_fmt",
        "yuv420p",
        "in.mp4",
    )
    source = f"vdtsource location=in.mp4 ! vdtinfer model={model}"
    end = "videoconvert ! video/x-raw,format=NV12 ! filesink"
    launch(f"{source} ! vdtoverlay ! {end} location=cpu.raw")
    drawing = "glupload ! vdtoverlay require-zero-copy=true ! gldownload"
    launch(f"{source} ! {drawing} ! {end} location=gpu.raw")
    cpu, gpu = (np.fromfile(f"{name}.raw", np.uint8).astype(int) for name in ("cpu", "gpu"))
    assert np.abs(cpu - gpu).max() <= 2
