"""Writes microsoft/resnet-50 as ONNX. Usage: resnet.py WEIGHTS.safetensors OUTPUT.onnx"""

import sys
from pathlib import Path

from graph import Graph, read_safetensors


def pair(layer: str) -> tuple[str, str]:
    return f"resnet.{layer}.convolution", f"resnet.{layer}.normalization"


def names(stage: int, block: int, place: int) -> tuple[str, str]:
    part = "shortcut" if place == 3 else f"layer.{place}"
    return pair(f"encoder.stages.{stage}.layers.{block}.{part}")


if __name__ == "__main__":
    g = Graph(read_safetensors(Path(sys.argv[1])))
    features = g.resnet50("pixel_values", pair("embedder.embedder"), names)
    g.linear(g.op("Flatten", g.op("GlobalAveragePool", features)), "classifier.1", name="logits")
    g.save(Path(sys.argv[2]), {"logits": [1000]})
