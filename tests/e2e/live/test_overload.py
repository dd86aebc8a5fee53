"""More frames than the model, or the reader, can take."""

import json
import subprocess
import time
from datetime import datetime

from support import tiny_models
from support.cameras import BALL
from support.cli import VIDETTE, run
from support.media import moving
from support.processes import Run


def test_cameras_share_a_slow_model_fairly_and_the_delay_does_not_grow():
    slow = tiny_models.finder("slow.onnx", delay=12)
    job = Run(*[BALL.format(30)] * 3, "--model", slow)
    names = ["videotestsrc", "videotestsrc-2", "videotestsrc-3"]

    def inferred(name):
        return sum(record["inferred"] for record in job.records(name))

    job.until(lambda: min(map(inferred, names)) >= 25 and len(job.records(names[0])) > 300, 120)
    metrics = job.metrics()
    job.finish()
    counts = [inferred(name) for name in names]
    assert max(counts) - min(counts) <= 0.2 * max(counts)
    for name, count in zip(names, counts, strict=True):
        assert count < 0.7 * len(job.records(name))
        assert metrics[f'source_inference_skipped_total{{source="{name}"}}'] > 0
        # Without a bound it would be as long as the run.
        assert metrics[f'latency_seconds{{source="{name}",span="input_result",quantile="0.5"}}'] < 4

    assert all(record["inferred"] for record in run(moving("in.mkv", 6), slow))


def test_a_reader_that_stops_gets_fresh_frames_when_it_goes_on(model):
    arguments = [VIDETTE, "run", BALL.format(100), *model, "--json", "-", "--duration", "40s"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, pipesize=4096, bufsize=0) as job:
        job.stdout.readline()
        time.sleep(5)
        resumed = time.time()
        records = [json.loads(job.stdout.readline()) for _ in range(60)]
        job.terminate()
        job.stdout.read()
    assert datetime.fromisoformat(records[-1]["utc"]).timestamp() > resumed - 1
    assert records[-1]["sequence"] > 300
