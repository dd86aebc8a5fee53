"""The options and outputs of `vidette run`."""

import csv
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import tiny_models
from support.cli import VIDETTE, box, command, parse_records, refusal, run, unavailable, vidette
from support.media import clip, frame_times, picture


def test_the_tables_agree_with_the_records(finder):
    Path("names.txt").write_text('=cmd|"a", b\n緑\nblue\n')
    arguments = ("--labels", "names.txt", "--csv", "a/b.csv", "--mot", "c.txt", "--interval", "2")
    records = run(clip("./-in, é.mp4"), finder, *arguments)
    rows = list(csv.DictReader(Path("a/b.csv").read_text().splitlines()))
    mot = list(csv.reader(Path("c.txt").read_text().splitlines()))
    assert [record["inferred"] for record in records] == [True, False] * 5
    for record, row, line in zip(records, rows, mot, strict=True):
        (found,) = record["objects"]
        assert (found["label"], row["label"]) == ('=cmd|"a", b', '\'=cmd|"a", b')
        assert row["source"] == record["source"] == "./-in, é.mp4"
        assert float(row["time_s"]) == record["pts_ns"] / 1e9
        assert (row["predicted"] == "true") == found.get("predicted", False) != record["inferred"]
        assert [float(value) for value in box(row)] == box(found)
        assert [float(value) for value in line[:6]] == [record["sequence"] + 1, 1, *box(found)]


def test_classes_confidence_and_no_track(finder):
    image = picture()
    image.paste((0, 0, 255), (200, 20, 260, 90))
    clip("in.mp4", image=image)

    def labels(*arguments):
        return [found["label"] for found in run("in.mp4", finder, *arguments)[0]["objects"]]

    assert labels() == ["red", "blue"]
    assert labels("--classes", "green, Blue") == labels("--classes", "2") == ["blue"]
    assert labels("--confidence", "0.95") == []
    assert "tracking_id" not in run("in.mp4", finder, "--no-track")[-1]["objects"][0]
    message = refusal("run", "in.mp4", "--model", finder, "--classes", "pink", status=2)
    assert "no class 'pink'. It has: red, green, blue" in message


def test_folders_are_mirrored_and_names_never_collide(finder):
    Path("in/sub").mkdir(parents=True)
    for name in ("in/a.mp4", "in/a.avi", "in/sub/a.mkv"):
        clip(name, frames=3)
    picture().save("in/sub/b.JPG")
    for name in ("in/notes.txt", "in/._a.mp4"):
        Path(name).write_text("not media")
    for _ in range(2):  # The second run must not take the first's outputs for inputs.
        records = run("in", finder, "--out", "in/out", "--mot", "mot")
        assert len(records) == 10
    written = {str(path.relative_to("in/out")) for path in Path("in/out").rglob("*.*")}
    assert written == {"a.mp4", "a-2.mp4", "sub/a.mkv", "sub/b.JPG"}
    assert len(list(Path("mot").rglob("*.txt"))) == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--out", "in.mp4"), "would overwrite the input"),
        (("--out", "."), "would overwrite the input"),
        (("--out", "new/../in.mp4"), "would overwrite the input"),
        (("--json", "link"), "would overwrite the input"),
        (("--csv", "hard"), "would overwrite the input"),
        (("--mot", "m.onnx"), "would overwrite the input"),
        (("--json", "a", "--csv", "./a"), "would overwrite another output"),
        (("--json", "-", "--csv", "-"), "only one output"),
        (("--out", "a.gif"), "ends in .mp4, .mov, .mkv"),
        (("still.png", "--out", "a.mp4"), "must be a folder"),
        (("--confidence", "50"), "from 0 to 1"),
        (("--confidence", "nan"), "from 0 to 1"),
        (("--interval", "0"), "from 1 to"),
        (("--device", "gpu:x"), "cannot read the device"),
        (("--backend", "caffe"), "there is no backend"),
        (("--colour",), "--colour"),
        (("rtsp://me:secret@/a",), "has no host"),
        (("rtsp://me:secret@127.0.0.1:99999/a",), "a number from 1 to 65535"),
        (("--out", "ftp://me:secret@127.0.0.1/a"), "cannot push video to ftp://"),
        (("--publish", "amqp://me:secret@127.0.0.1/a"), "expected mqtt, kafka, redis or http"),
        (("--publish", "mqtt://me:secret@127.0.0.1/a/+"), "cannot be a topic"),
        (("--publish", "mqtt://127.0.0.1/a?ca=m.onnx"), "TLS needs mqtts://"),
        (("--publish", "redis://127.0.0.1/a?colour=red"), "no option 'colour'"),
        (("--publish", "kafka://127.0.0.1/a?colour=red"), "colour"),
        (("--spool", "spool"), "no broker"),
        (("--serve", "annotated"), "expected [HOST:]PORT"),
        (("--serve", "0/a b"), "cannot be a stream's path"),
        (("--codec", "vp9"), "one of h264, h265, av1"),
        (("--telemetry", "in.mp4"), "would overwrite the input"),
        (("--timeout", "0"), "from 0.2 to 3600 s"),
    ],
)
def test_wrong_usage(finder, arguments, cause):
    before = Path(clip("in.mp4", frames=1)).read_bytes()
    Path("link").symlink_to("in.mp4")
    os.link("in.mp4", "hard")
    shutil.copy(finder, "m.onnx")
    message = refusal("run", "in.mp4", "--model", "m.onnx", *arguments, status=2)
    assert cause in message
    assert "secret" not in message
    assert Path("in.mp4").read_bytes() == before


def test_the_summary_and_the_profile(finder):
    done = vidette("run", clip("in.mp4"), "--model", finder, "--profile")
    assert done.stdout == ""
    assert re.search(r"10 frames in .*\n +red +10 detections +1 track\n", done.stderr)
    assert re.search(r"infer finder \(\w+, cpu\) +[\d.]+ +[\d.]+% +10 ", done.stderr)


def test_a_terminal_gets_a_bar_with_rate_and_time_left():
    model = tiny_models.finder("slow.onnx", delay=4)
    arguments = [VIDETTE, "run", clip("in.mp4", frames=2000), "--model", model]
    main, terminal = pty.openpty()
    with subprocess.Popen(arguments, stderr=terminal) as process:
        os.close(terminal)
        text = ""
        while "left" not in text:
            text += os.read(main, 1000).decode()
        process.terminate()
    os.close(main)
    assert re.search(r"\[#*-+\] +\d+% +\d+ frames +[\d.]+ fps +[\d:]+ left", text)


def test_show_needs_a_display(finder):
    assert "no display" in refusal("run", clip("in.mp4"), "--model", finder, "--show")


def test_show_puts_the_picture_on_the_screen(finder):
    if not shutil.which("Xvfb"):
        unavailable("Xvfb is not installed")
    clip("in.mp4", frames=75)
    server = [
        "Xvfb",
        "-displayfd",
        "1",
        "-noreset",  # Or it restarts, and refuses clients, whenever its last one leaves.
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "320x200x24",
        "-fbdir",
        ".",
    ]
    with subprocess.Popen(
        server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as x:
        try:
            environment = {**os.environ, "DISPLAY": ":" + x.stdout.readline().strip()}
            arguments = [
                VIDETTE,
                "run",
                "in.mp4",
                "--model",
                finder,
                "--show",
                "--json",
                "-",
                "--out",
                "out.mp4",
            ]
            with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=environment) as process:
                for _ in range(40):
                    process.stdout.readline()
                screen = Path("Xvfb_screen0").read_bytes()[-320 * 200 * 4 :]
                process.communicate(timeout=60)
        finally:
            x.terminate()
    middle = (80 * 320 + 110) * 4
    assert list(screen[middle : middle + 3]) == pytest.approx([0, 0, 255], abs=8)
    assert process.returncode == 0
    assert len(frame_times("out.mp4")) == 75


def test_the_elements_give_what_the_command_line_gives(finder):
    expected = run(clip("in.mp4"), finder)
    pipeline = (
        "vdtsource location=in.mp4 ! vdtdetect model=MODEL ! vdttrack"
        " ! vdtpublish method=file file-path=out.jsonl ! vdtoverlay ! vdtencode"
        " ! mp4mux ! filesink location=out.mp4"
    )
    words = [word.replace("MODEL", str(finder)) for word in pipeline.split()]
    for _ in range(2):
        command("gst-launch-1.0", *words)
    assert parse_records(Path("out.jsonl").read_text()) == expected * 2
    assert len(frame_times("out.mp4")) == 10
