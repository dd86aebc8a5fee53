"""Writes google/siglip-base-patch16-224 as ONNX. Usage: siglip.py WEIGHTS.safetensors OUTPUT.onnx

The output embeds pictures. text.onnx, beside it, embeds the ids of 64 tokens.
"""

import sys
from pathlib import Path

import numpy as np
from graph import Graph, Weights, read_safetensors
from onnx import TensorProto

LAYERS = 12
WIDTH = 768
HEADS = 12
EPSILON = 1e-6


def feed_forward(g: Graph, x: str, norm: str, layer: str) -> str:
    y = g.linear(g.norm(x, norm, EPSILON), f"{layer}.mlp.fc1")
    # GELU by tanh, which is a sigmoid of twice the argument.
    cubic = g.op("Mul", y, g.op("Add", g.op("Mul", g.op("Mul", y, y), 0.044715), 1.0))
    y = g.op("Mul", y, g.op("Sigmoid", g.op("Mul", cubic, 2 * np.sqrt(2 / np.pi))))
    return g.op("Add", x, g.linear(y, f"{layer}.mlp.fc2"))


def encode(g: Graph, x: str, tower: str) -> str:
    x = g.op("Add", x, g.weights[f"{tower}.embeddings.position_embedding.weight"])
    for index in range(LAYERS):
        layer = f"{tower}.encoder.layers.{index}"
        y = g.norm(x, f"{layer}.layer_norm1", EPSILON)
        x = g.op("Add", x, g.attention(f"{layer}.self_attn", (y, y, y), HEADS, WIDTH))
        x = feed_forward(g, x, f"{layer}.layer_norm2", layer)
    return x


def export_pictures(weights: Weights, output: Path) -> None:
    head = "vision_model.head"
    for kind in ("weight", "bias"):
        parts = np.split(weights[f"{head}.attention.in_proj_{kind}"], 3)
        for name, part in zip("qkv", parts, strict=True):
            weights[f"{head}.attention.{name}_proj.{kind}"] = part
    g = Graph(weights)
    patches = g.parameters("vision_model.embeddings.patch_embedding")
    x = g.op("Reshape", g.op("Conv", "pixel_values", *patches, strides=[16, 16]), [0, WIDTH, -1])
    x = encode(g, g.op("Transpose", x, perm=[0, 2, 1]), "vision_model")
    x = g.norm(x, "vision_model.post_layernorm", EPSILON)
    x = g.attention(f"{head}.attention", (g.constant(weights[f"{head}.probe"]), x, x), HEADS, WIDTH)
    g.op("Flatten", feed_forward(g, x, f"{head}.layernorm", head), name="embedding")
    g.save(output, {"embedding": [WIDTH]}, {"pixel_values": [3, 224, 224]})


def export_text(weights: Weights, output: Path) -> None:
    g = Graph(weights)
    ids = g.op("Cast", "input_ids", to=TensorProto.INT64)
    x = g.op("Gather", weights["text_model.embeddings.token_embedding.weight"], ids)
    x = g.norm(encode(g, x, "text_model"), "text_model.final_layer_norm", EPSILON)
    g.linear(g.op("Gather", x, -1, axis=1), "text_model.head", name="embedding")
    g.save(output, {"embedding": [WIDTH]}, {"input_ids": [64]})


if __name__ == "__main__":
    checkpoint = read_safetensors(Path(sys.argv[1]))
    export_text(checkpoint, Path(sys.argv[2]).with_name("text.onnx"))
    export_pictures(checkpoint, Path(sys.argv[2]))
