"""Sound: windows, their times and their events, from any format."""

import json
import re
import wave
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from support import tiny_models
from support.cli import command, notes, parse_records, refusal, run, vidette
from support.media import clip, ffmpeg, frame_times, probe

SECOND = 1_000_000_000
SPEECH = "sense_and_sensibility_01_austen_64kb-0870.wav"


@pytest.fixture
def sounds(shared):
    return shared / "data/audio"


@pytest.fixture
def yamnet(shared):
    return shared / "models/audio/yamnet.tflite"


@pytest.fixture
def ear():
    """Hears a second at a time. The score of "loud" is the highest sample."""
    op = tiny_models.Builder()
    peak = op("ReduceMax", "samples", axes=[1])
    op("Concat", op("Mul", peak, 0.0), peak, axis=1, name="scores")
    info = {"labels": ["never", "loud"], "input": {"audio": {"rate": 16000}}}
    Path("ear.json").write_text(json.dumps({**info, "output": {"softmax": False}}))
    kind = TensorProto.FLOAT
    return op.save("ear.onnx", {"samples": (kind, [1, 16000])}, {"scores": (kind, [1, 2])})


def beeps(path, *options, seconds=6.2):
    """At 0.5 from 1.1 s to 1.4 s and at 0.8 to 1.9 s, and at 0.6 in the last tenth of a second."""
    level = f"0.5*between(t,1.1,1.4)+0.8*between(t,1.4001,1.9)+0.6*gt(t,{seconds - 0.1})"
    ffmpeg(
        "-f",
        "lavfi",
        "-i",
        f"aevalsrc='({level})*sin(2*PI*200*t)':s=48000:d={seconds}",
        *options,
        path,
    )
    return path


def events(records):
    return [event for record in records for event in record.get("events", [])]


def spans(records):
    return [
        (e["start_ns"] / SECOND, e["end_ns"] / SECOND, e["confidence"]) for e in events(records)
    ]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", ("-ar", 16000)),
        ("a.wav", ("-ar", 8000, "-c:a", "pcm_u8")),
        ("a.wav", ("-ar", 44100, "-af", "pan=stereo|c0=c0|c1=c0", "-c:a", "pcm_s24le")),
        ("a.flac", ("-ar", 96000, "-af", "pan=5.1|" + "|".join(f"c{i}=c0" for i in range(6)))),
        ("a.mkv", ("-c:a", "pcm_f32le")),
    ],
)
def test_windows_overlap_and_merge_into_events(ear, name, options):
    records = run(beeps(name, *options), ear)
    assert [r["pts_ns"] for r in records] == [i * SECOND // 2 for i in range(12)]
    assert [r["duration_ns"] for r in records] == [SECOND] * 11 + [SECOND * 7 // 10]
    assert {r["source"] for r in records} == {name}
    assert np.array(spans(records)) == pytest.approx(
        np.array([(0.5, 2.5, 0.8), (5.5, 6.2, 0.6)]), abs=0.03
    )
    assert len({event["id"] for event in events(records)}) == 2
    assert events(run(name, ear)) == events(records)


@pytest.mark.parametrize(("seconds", "windows"), [(0.05, 1), (1, 1), (1.5, 2)])
def test_the_last_window_is_delivered_once(ear, seconds, windows):
    records = run(beeps("a.wav", seconds=seconds), ear)
    assert len(records) == windows
    assert events(records)[-1]["end_ns"] == seconds * SECOND


def test_a_jump_in_time_ends_the_window_and_the_event(ear):
    beeps("a.mkv", "-af", "asetpts='PTS+gte(T,1.6)*100/TB'", "-c:a", "pcm_s16le", seconds=3)
    (first, second, *_) = spans(run("a.mkv", ear))
    assert first[:2] == pytest.approx((0.5, 1.6), abs=0.03)
    assert second[0] == pytest.approx(101.6, abs=0.03)


def test_a_sound_model_and_a_video_model_share_a_source(ear, finder):
    clip("in.mkv", "-c:a", "flac", before=("-i", beeps("a.wav")), frames=155)
    records = run("in.mkv", finder, "--model", ear, "--out", "out.mp4")
    assert [len(r["objects"]) for r in records if "width" in r] == [1] * 155
    assert [span[0] for span in spans(records)] == [0.5, 5.5]
    assert len(frame_times("out.mp4")) == 155
    assert float(probe("out.mp4", "stream=duration", "a")["streams"][0]["duration"]) > 6
    assert spans(run("in.mkv", ear)) == spans(records)


def test_the_wrong_medium_is_named(ear, finder):
    assert "in.mp4: it has no sound" in refusal("run", clip("in.mp4"), "--model", ear)
    assert "still.png: it has no sound" in refusal("run", "still.png", "--model", ear)
    assert "no sound in" in vidette("run", "in.mp4", "--model", finder, "--model", ear).stderr
    assert "nothing to draw" in refusal("run", "in.mp4", "--model", ear, "--out", "o.mp4", status=2)
    assert "on objects" in refusal("run", "in.mp4", "--model", finder, "--then", ear, status=2)


def test_a_folder_gives_each_model_its_own_files(ear, finder):
    Path("in").mkdir()
    beeps("in/a.wav")
    clip("in/b.png", "-c:v", "png", "-pix_fmt", "rgb24", frames=1)
    assert {r["source"] for r in run("in", ear)} == {"in/a.wav"}
    assert {r["source"] for r in run("in", finder)} == {"in/b.png"}
    assert {r["source"] for r in run("in", finder, "--model", ear)} == {"in/a.wav", "in/b.png"}


def test_the_elements_pass_the_sound_on_untouched(ear):
    pipeline = (
        f"vdtsource location={beeps('a.wav')} ! vdtinfer model={ear}"
        " ! vdtpublish method=file ! wavenc ! filesink location=b.wav"
    )
    records = parse_records(command("gst-launch-1.0", "-q", *pipeline.split()).stdout)
    assert records == run("a.wav", ear)
    with wave.open("a.wav") as before, wave.open("b.wav") as after:
        assert after.readframes(10**7) == before.readframes(10**7)


@pytest.mark.parametrize(("name", "label"), [("Dog1.wav", "Dog"), (SPEECH, "Speech")])
def test_yamnet_hears(sounds, yamnet, name, label):
    heard = {event["label"]: event["confidence"] for event in events(run(sounds / name, yamnet))}
    assert heard[label] > 0.5


@pytest.mark.parametrize("bands_first", [False, True])
def test_log_mel_input_equals_yamnets_own(sounds, yamnet, bands_first):
    shape = [1, 64, 96] if bands_first else [1, 1, 96, 64]
    op = tiny_models.Builder()
    op("Identity", "mel", name="same")
    op.save("echo.onnx", {"mel": (TensorProto.FLOAT, shape)}, {"same": (TensorProto.FLOAT, shape)})
    ours, theirs = (
        [r["tensors"][-1] for r in run(sounds / SPEECH, model, "--module", "raw", "--bulk")]
        for model in ("echo.onnx", yamnet)
    )
    assert len(ours) == len(theirs) == 14
    for mine, own in zip(ours, theirs, strict=True):
        values = np.reshape(mine["values"], (64, 96)).T if bands_first else mine["values"]
        # It computes its own with 8-bit matrices, which is noisy in quiet bands.
        assert np.median(abs(np.ravel(values) - own["values"])) < 0.05


def word_errors(found, true):
    costs = list(range(len(found) + 1))
    for word in true:
        before, costs = costs, [costs[0] + 1]
        for index, other in enumerate(found):
            costs.append(min(before[index] + (word != other), before[index + 1] + 1, costs[-1] + 1))
    return costs[-1]


def test_wav2vec2_transcribes_speech_across_windows(sounds):
    said = re.findall(r"<s> (.*) </s> \((.*)\)", (sounds / "transcription").read_text())[:2]
    inputs = [word for _, name in said for word in ("-i", sounds / f"{name}.wav")]
    ffmpeg(*inputs, "-filter_complex", "concat=v=0:a=1,aloop=2:1e9", "-ar", 44100, "long.wav")
    true = " ".join(text for text, _ in said).upper().split() * 3
    records = run("long.wav", "wav2vec2-base-960h", "--backend", "onnxruntime", timeout=900)
    assert len(records) == 3
    found = " ".join(record["text"] for record in records).split()
    print(f"{word_errors(found, true)} errors in {len(true)} words")
    assert word_errors(found, true) < 0.1 * len(true)
    assert [event["label"] for event in events(records)] == found
    starts = [event["start_ns"] for event in events(records)]
    assert starts == sorted(starts)


def test_a_wave_file_that_is_cut_short_says_so(ear):
    whole = Path(beeps("a.wav")).read_bytes()
    assert "cut short" not in notes("a.wav", ear)
    Path("half.wav").write_bytes(whole[: len(whole) // 2])
    assert "cut short or damaged at 3.1 s" in notes("half.wav", ear)
