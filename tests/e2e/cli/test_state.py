"""Models that carry a state from one run to the next."""

import wave

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto
from support.cli import parse_records, refusal, run, vidette
from support.media import moving
from support.pipelines import failure_of, split
from support.tiny_models import Builder

SPEECH = "data/audio/sense_and_sensibility_01_austen_64kb-0880.wav"


def counter():
    """Its one output counts its runs."""
    op = Builder()
    op("Add", "count_in", 1.0, name="count_out")
    op("Identity", "count_out", name="runs")
    inputs = {
        "images": (TensorProto.FLOAT, [1, 3, 32, 32]),
        "count_in": (TensorProto.FLOAT, [1, 2]),
    }
    outputs = {name: (TensorProto.FLOAT, [1, 2]) for name in ("count_out", "runs")}
    return op.save("m.onnx", inputs, outputs)


def test_each_stream_has_its_own_state_in_order():
    inputs = moving("a.mkv", 30), moving("b.mkv", 20)
    arguments = ("--model", counter(), "--module", "raw", "--bulk", "--workers", 4, "--json", "-")
    records = parse_records(vidette("run", *inputs, *arguments).stdout)
    assert len(records) == 50
    for record in records:
        (runs,) = record["tensors"]
        assert runs["values"][0] == record["sequence"] + 1


def test_it_is_refused_where_the_state_would_be_lost(finder):
    clip, model = moving("a.mkv"), counter()
    chain = ("run", clip, "--model", finder, "--then", model, "--module", "raw")
    assert "cannot be run on objects" in refusal(*chain, status=2)
    assert "Use vdtinfer alone" in failure_of(
        f"vdtsource location={clip} ! {split(model, post='module=raw')} ! fakesink"
    )


def test_silero_hears_speech_as_a_plain_loop_does(shared):
    model = shared / "models/zoo/silero_vad.onnx"
    with wave.open(str(shared / SPEECH)) as file:
        speech = np.frombuffer(file.readframes(file.getnframes()), np.int16)
    silence = np.zeros(16000, np.int16)
    sound = np.concatenate([silence, speech, silence, speech])
    with wave.open("in.wav", "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(sound.tobytes())

    session, state = onnxruntime.InferenceSession(model), np.zeros((2, 1, 128), np.float32)
    records = run("in.wav", model, "--confidence", 0)
    for start, record in zip(range(0, len(sound) - 576, 512), records, strict=False):
        window = np.float32(sound[None, start : start + 576] / 32768)
        score, state = session.run(None, {"input": window, "state": state, "sr": np.array(16000)})
        assert record["classifications"][0]["confidence"] == pytest.approx(score.item(), abs=1e-3)
    assert len(records) >= len(sound) // 512

    events = [event for record in run("in.wav", model) for event in record.get("events", [])]
    starts = [event["start_ns"] / 1e9 for event in events]
    assert starts == pytest.approx([1.25, 2.25 + len(speech) / 16000], abs=0.15)
