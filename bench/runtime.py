"""A runtime alone. Prints CPU milliseconds for a run, and the median and P99 wall time of one.

Usage: runtime.py MODEL BACKEND WIDTH HEIGHT REQUESTS THREADS RUNS [FPS]
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import onnxruntime
import openvino


def requests_for(
    model: str, backend: str, shape: list[int], count: int, threads: int
) -> list[Callable[[], object]]:
    picture = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    if backend == "openvino":
        settings = {
            "NUM_STREAMS": count,
            "INFERENCE_NUM_THREADS": count * threads,
            "INFERENCE_PRECISION_HINT": "f32",
        }
        compiled = openvino.Core().compile_model(model, "CPU", settings)
        infer = [compiled.create_infer_request().infer for _ in range(count)]
        return [partial(one, picture, share_inputs=True, share_outputs=True) for one in infer]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(model, options)
    return [partial(session.run, None, {session.get_inputs()[0].name: picture})] * count


def main(
    model: str,
    backend: str,
    width: int,
    height: int,
    count: int,
    threads: int,
    runs: int,
    fps: int = 0,
) -> None:
    def repeat(run: Callable[[], object], times: int) -> list[float]:
        seconds = []
        for _ in range(times):
            start = time.perf_counter()
            run()
            seconds.append(time.perf_counter() - start)
            if fps:
                time.sleep(max(1 / fps - seconds[-1], 0))
        return seconds

    requests = requests_for(model, backend, [1, 3, height, width], count, threads)
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(repeat, requests, [3] * count))
        start = time.process_time()
        walls = 1000 * np.ravel(list(pool.map(repeat, requests, [runs // count] * count)))
    print(
        1000 * (time.process_time() - start) / walls.size,
        np.median(walls),
        np.percentile(walls, 99),
    )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
