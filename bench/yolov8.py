"""YOLOv8n beside Ultralytics and supervision."""

import re
import shutil
from pathlib import Path

from measuring import BF16, Figures, has_bf16, measure, script

HEIGHTS = {640: "square", 384: "our shape"}
Exports = dict[tuple[str, int], Path]


def export(weights: Path, clip: Path) -> Exports:
    folder = clip.parent
    if weights.suffix == ".onnx":
        script("ultralytics_peer.py", "restore", weights, folder / "restored.pt", 640)
        weights = folder / "restored.pt"
    exports = {}
    for height in HEIGHTS:
        own = shutil.copy(weights, folder / f"yolo{height}.pt")
        for kind in ("onnx", "openvino"):
            printed = script("ultralytics_peer.py", "export", own, kind, height).output
            exports[kind, height] = Path(printed.splitlines()[-1])
    for flags in [(), BF16] if has_bf16() else [()]:
        for _ in range(2):  # The trial, and then what its winner caches.
            measure("vidette", "run", clip, "--model", exports["onnx", 640], *flags)
    return exports


def compare(clip: Path, exports: Exports) -> Figures:
    def ours(*more: object) -> float:
        done = measure("vidette", "run", clip, "--model", exports["onnx", 640], *more)
        return float(re.findall(r"\(([\d.]+) fps\)", done.messages)[0])

    jobs = {
        ("predict", "track"): ("--json", clip.with_suffix(".jsonl")),
        ("supervision",): ("--out", clip.with_name("ours.mp4")),
    }
    figures = {}
    for modes, outputs in jobs.items():
        before = ours(*outputs)
        best = dict.fromkeys(HEIGHTS, 0.0)
        for mode in modes:
            for (kind, height), model in exports.items():
                rate = float(
                    script("ultralytics_peer.py", mode, model, clip, height).output.split()[-1]
                )
                figures[f"{mode}, {kind}, {HEIGHTS[height]}, fps"] = rate
                best[height] = max(best[height], rate)
        own = figures[f"Vidette {outputs[0]}, fps"] = (before + ours(*outputs)) / 2
        for height, name in HEIGHTS.items():
            figures[f"times the fastest {' or '.join(modes)}, {name}"] = own / best[height]
        if "predict" in modes and has_bf16():
            half = figures["Vidette in bf16, as OpenVINO is there, fps"] = ours(*outputs, *BF16)
            for height, name in HEIGHTS.items():
                figures[f"in bf16, times the fastest, {name}"] = half / best[height]
    return figures
