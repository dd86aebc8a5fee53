"""Writes facebook/detr-resnet-50 as ONNX. Usage: detr.py WEIGHTS.safetensors OUTPUT.onnx"""

import sys
from pathlib import Path

import numpy as np
from graph import Graph, read_safetensors

LAYERS = 6
WIDTH = 256
HEADS = 8
BACKBONE = "model.backbone.conv_encoder.model"


def names(stage: int, block: int, place: int) -> tuple[str, str]:
    prefix = f"{BACKBONE}.layer{stage + 1}.{block}"
    if place == 3:
        return f"{prefix}.downsample.0", f"{prefix}.downsample.1"
    return f"{prefix}.conv{place + 1}", f"{prefix}.bn{place + 1}"


def as_sequence(g: Graph, features: str) -> str:
    return g.op("Transpose", g.op("Reshape", features, [0, 0, -1]), perm=[0, 2, 1])


def positions(g: Graph, features: str) -> str:
    """Sines of each cell's row and then of its column, both scaled to a full turn."""
    grid = g.op("Concat", [1, 1], g.op("Shape", features, start=2), axis=0)
    ones = g.op("Expand", 1.0, grid)
    channel = np.arange(WIDTH // 2).reshape(1, -1, 1, 1)
    frequency = 2 * np.pi / 10000 ** (2 * (channel // 2) / (WIDTH // 2))
    waves = []
    for axis in (2, 3):
        count = g.op("Add", g.op("ReduceSum", ones, [axis]), 1e-6)
        angle = g.op("Mul", g.op("Div", g.op("CumSum", ones, axis), count), frequency)
        waves.append(g.op("Sin", g.op("Add", angle, channel % 2 * np.pi / 2)))
    return as_sequence(g, g.op("Concat", *waves, axis=1))


def attend(g: Graph, layer: str, x: str, x_position: str, memory: str, position: str) -> str:
    inputs = g.op("Add", x, x_position), g.op("Add", memory, position), memory
    return g.norm(g.op("Add", x, g.attention(layer, inputs, HEADS, WIDTH)), f"{layer}_layer_norm")


def feed_forward(g: Graph, layer: str, x: str) -> str:
    y = g.linear(g.op("Relu", g.linear(x, f"{layer}.fc1")), f"{layer}.fc2")
    return g.norm(g.op("Add", x, y), f"{layer}.final_layer_norm")


def transformer(g: Graph, features: str) -> str:
    memory, position = as_sequence(g, features), positions(g, features)
    for index in range(LAYERS):
        layer = f"model.encoder.layers.{index}"
        memory = attend(g, f"{layer}.self_attn", memory, position, memory, position)
        memory = feed_forward(g, layer, memory)

    embeddings = g.weights["model.query_position_embeddings.weight"]
    query = g.constant(embeddings)
    shape = g.op("Concat", g.op("Shape", features, end=1), list(embeddings.shape), axis=0)
    x = g.op("Expand", 0.0, shape)
    for index in range(LAYERS):
        layer = f"model.decoder.layers.{index}"
        x = attend(g, f"{layer}.self_attn", x, query, x, query)
        x = attend(g, f"{layer}.encoder_attn", x, query, memory, position)
        x = feed_forward(g, layer, x)
    return g.norm(x, "model.decoder.layernorm")


def export(weights: Path, output: Path) -> None:
    g = Graph(read_safetensors(weights))
    x = g.resnet50("pixel_values", (f"{BACKBONE}.conv1", f"{BACKBONE}.bn1"), names)
    x = transformer(g, g.op("Conv", x, *g.parameters("model.input_projection")))
    g.linear(x, "class_labels_classifier", name="logits")
    for index in range(2):
        x = g.op("Relu", g.linear(x, f"bbox_predictor.layers.{index}"))
    g.op("Sigmoid", g.linear(x, "bbox_predictor.layers.2"), name="pred_boxes")
    g.save(output, {"logits": [100, 92], "pred_boxes": [100, 4]})


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
