"""Writes facebook/wav2vec2-base-960h as ONNX. Usage: wav2vec2.py WEIGHTS.safetensors OUTPUT.onnx"""

import sys
from pathlib import Path

import numpy as np
from graph import Graph, read_safetensors

LAYERS = 12
WIDTH = 768
HEADS = 12
STRIDES = (5, 2, 2, 2, 2, 2, 2)


def swap_axes(g: Graph, x: str) -> str:
    return g.op("Transpose", x, perm=[0, 2, 1])


def features(g: Graph, samples: str) -> str:
    x = g.op("Unsqueeze", samples, [1])
    for index, stride in enumerate(STRIDES):
        layer = f"wav2vec2.feature_extractor.conv_layers.{index}"
        x = g.op("Conv", x, g.weights[f"{layer}.conv.weight"], strides=[stride])
        if index == 0:
            x = g.op("InstanceNormalization", x, *g.parameters(f"{layer}.layer_norm"))
        x = g.gelu(x)
    projection = "wav2vec2.feature_projection"
    return g.linear(g.norm(swap_axes(g, x), f"{projection}.layer_norm"), f"{projection}.projection")


def positions(g: Graph, x: str) -> str:
    layer = "wav2vec2.encoder.pos_conv_embed.conv"
    direction = g.weights[f"{layer}.weight_v"]
    kernel = g.weights[f"{layer}.weight_g"] * direction / np.linalg.norm(direction, axis=(0, 1))
    reach = kernel.shape[-1] // 2
    bias = g.weights[f"{layer}.bias"]
    y = g.op("Conv", swap_axes(g, x), kernel, bias, group=16, pads=[reach, reach - 1])
    return swap_axes(g, g.gelu(y))


def export(weights: Path, output: Path) -> None:
    g = Graph(read_safetensors(weights))
    x = features(g, "input_values")
    x = g.norm(g.op("Add", x, positions(g, x)), "wav2vec2.encoder.layer_norm")
    for index in range(LAYERS):
        layer = f"wav2vec2.encoder.layers.{index}"
        y = g.attention(f"{layer}.attention", (x, x, x), HEADS, WIDTH)
        x = g.norm(g.op("Add", x, y), f"{layer}.layer_norm")
        y = g.gelu(g.linear(x, f"{layer}.feed_forward.intermediate_dense"))
        y = g.linear(y, f"{layer}.feed_forward.output_dense")
        x = g.norm(g.op("Add", x, y), f"{layer}.final_layer_norm")
    g.linear(x, "lm_head", name="logits")
    g.save(output, {"logits": ["steps", 32]}, {"input_values": ["samples"]})


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
