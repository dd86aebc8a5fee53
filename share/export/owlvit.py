"""Writes google/owlvit-base-patch32 as ONNX. Usage: owlvit.py WEIGHTS.safetensors OUTPUT.onnx

The output gives a box and an embedding for each patch. The logit of a prompt is the product of
its own embedding with that, plus that one's last number. text.onnx, beside it, embeds 16 tokens.
"""

import sys
from pathlib import Path

import numpy as np
from graph import Graph, Weights, read_safetensors
from numpy.typing import NDArray
from onnx import TensorProto

LAYERS = 12
HEAD_WIDTH = 64
PICTURE_WIDTH = 768
TEXT_WIDTH = 512
TOKENS = 16
CELLS = 24


def encode(g: Graph, x: str, tower: str, width: int, causal: bool = False) -> str:
    mask = np.triu(np.full((TOKENS, TOKENS), -1e9), 1) if causal else None
    for index in range(LAYERS):
        layer = f"{tower}.encoder.layers.{index}"
        y = g.norm(x, f"{layer}.layer_norm1")
        y = g.attention(f"{layer}.self_attn", (y, y, y), width // HEAD_WIDTH, width, mask)
        x = g.op("Add", x, y)
        y = g.linear(g.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1")
        y = g.op("Mul", y, g.op("Sigmoid", g.op("Mul", y, 1.702)))
        x = g.op("Add", x, g.linear(y, f"{layer}.mlp.fc2"))
    return x


def patch_features(g: Graph) -> str:
    tower = "owlvit.vision_model"
    kernel = g.weights[f"{tower}.embeddings.patch_embedding.weight"]
    x = g.op("Conv", "pixel_values", kernel, strides=[32, 32])
    x = g.op("Transpose", g.op("Reshape", x, [0, PICTURE_WIDTH, -1]), perm=[0, 2, 1])
    # The class token goes in front, as a part of the positions.
    positions = g.weights[f"{tower}.embeddings.position_embedding.weight"].copy()
    positions[0] += g.weights[f"{tower}.embeddings.class_embedding"]
    x = g.op("Add", g.op("Pad", x, [0, 1, 0, 0, 0, 0]), positions)
    x = encode(g, g.norm(x, f"{tower}.pre_layernorm"), tower, PICTURE_WIDTH)
    x = g.norm(x, f"{tower}.post_layernorm")
    whole, patches = g.op("Slice", x, [0], [1], [1]), g.op("Slice", x, [1], [CELLS**2 + 1], [1])
    return g.norm(g.op("Mul", patches, whole), "layer_norm")


def box_bias() -> NDArray[np.float64]:
    """Without it, each box would be its own patch."""
    rows, columns = np.mgrid[1 : CELLS + 1, 1 : CELLS + 1].reshape(2, -1) / CELLS
    boxes = np.stack([columns, rows, *np.full((2, CELLS**2), 1 / CELLS)], axis=1)
    bias: NDArray[np.float64] = np.log(boxes + 1e-4) - np.log1p(1e-4 - boxes)
    return bias


def export_pictures(weights: Weights, output: Path) -> None:
    g = Graph(weights)
    x = patch_features(g)
    direction = g.linear(x, "class_head.dense0")
    length = g.op("Add", g.op("ReduceL2", direction, axes=[2]), 1e-6)
    shift = g.linear(x, "class_head.logit_shift")
    scale = g.op("Add", g.op("Elu", g.linear(x, "class_head.logit_scale")), 1.0)
    joined = g.op("Concat", g.op("Div", direction, length), shift, axis=2)
    g.op("Mul", joined, scale, name="class_embeds")
    for index in range(2):
        x = g.gelu(g.linear(x, f"box_head.dense{index}"))
    g.op("Sigmoid", g.op("Add", g.linear(x, "box_head.dense2"), box_bias()), name="pred_boxes")
    g.save(
        output,
        {"class_embeds": [CELLS**2, TEXT_WIDTH + 1], "pred_boxes": [CELLS**2, 4]},
        {"pixel_values": [3, 32 * CELLS, 32 * CELLS]},
    )


def export_text(weights: Weights, output: Path) -> None:
    g = Graph(weights)
    tower = "owlvit.text_model"
    ids = g.op("Cast", "input_ids", to=TensorProto.INT64)
    x = g.op("Gather", weights[f"{tower}.embeddings.token_embedding.weight"], ids)
    x = g.op("Add", x, weights[f"{tower}.embeddings.position_embedding.weight"])
    x = g.norm(encode(g, x, tower, TEXT_WIDTH, causal=True), f"{tower}.final_layer_norm")
    # The text is summed up in its end token, which has the highest id.
    is_end = g.op("Equal", "input_ids", g.op("ReduceMax", "input_ids", axes=[1]))
    chosen = g.op("Unsqueeze", g.op("Cast", is_end, to=TensorProto.FLOAT), [1])
    x = g.op("Flatten", g.op("MatMul", chosen, x))
    g.op("MatMul", x, weights["owlvit.text_projection.weight"].T, name="embedding")
    g.save(output, {"embedding": [TEXT_WIDTH]}, {"input_ids": [TOKENS]})


if __name__ == "__main__":
    checkpoint = read_safetensors(Path(sys.argv[1]))
    export_text(checkpoint, Path(sys.argv[2]).with_name("text.onnx"))
    export_pictures(checkpoint, Path(sys.argv[2]))
