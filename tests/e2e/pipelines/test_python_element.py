"""vdtpython, under gst-launch-1.0 and inside a Python program."""

from pathlib import Path

import pytest
from support.pipelines import PUBLISH, failure_of, pipeline_of, play, published, records_of

CALLBACK = """
def process(frame):
    if frame["sequence"] % 3 == 0:
        return False
    if frame["sequence"] % 3 == 1:
        x = int(frame["objects"][0]["x"])
        return {"edge": frame.pixels()[50, x - 1 : x + 1], "text": "caf\\u00e9 \\"1\\""}
"""


@pytest.mark.parametrize("embedded", [True, False])
def test_it_passes_drops_and_attaches(source, finder, embedded):
    Path("callback.py").write_text(CALLBACK)
    description = f'{source} ! vdtinfer model="{finder}" ! vdtpython module=callback.py'
    if embedded:
        records = records_of(description)
    else:
        with pipeline_of(f"{description} ! {PUBLISH}") as pipeline:
            assert play(pipeline) is None
        records = published()
    assert [record["sequence"] for record in records] == [i for i in range(20) if i % 3]
    assert records[0]["custom"] == {"edge": [[90, 90, 90], [255, 0, 0]], "text": 'café "1"'}
    assert "custom" not in records[1]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def process(frame):\n    return 1 / 0", ["ZeroDivisionError", 'callback.py", line 2']),
        ("def process(frame):\n    raise SystemExit(0)", ["SystemExit"]),
        ("def process(frame):\n    return {'a': 'x' * 70000}", ["64 KiB"]),
        ("def process(frame):\n    return {'a': float('nan')}", ["JSON"]),
        ("def process(frame):\n    return [1]", ["returned a list"]),
        ("def other(frame): pass", ["process"]),
        ("def process(", ["SyntaxError"]),
        (
            "kept = []\ndef process(frame):\n    kept.append(frame)\n    kept[0].pixels()",
            ["until the next frame"],
        ),
    ],
)
def test_a_failure_is_a_bus_error_with_its_traceback(code, words):
    Path("callback.py").write_text(code)
    error = failure_of(
        "videotestsrc num-buffers=3 ! video/x-raw,format=NV12 ! vdtpython module=callback.py ! "
        "fakesink"
    )
    for word in words:
        assert word in error
