"""Rewrites an ONNX model to compute in fp16, with the inputs and outputs that it had."""

import sys

import onnx
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel


def main(source: str, target: str) -> None:
    model = OnnxModel(convert_float_to_float16(onnx.load(source), keep_io_types=True))
    model.topological_sort()
    onnx.save(model.model, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
