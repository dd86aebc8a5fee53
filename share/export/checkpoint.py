"""Converts a Hugging Face, timm or Ultralytics checkpoint to ONNX, and records where it came from.

Usage: checkpoint.py CACHE CHECKPOINT FOLDER

It runs itself again in an environment of its own in CACHE, or with VIDETTE_EXPORT_PYTHON.
"""

import hashlib
import importlib.metadata
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from tools import tools_python

CONFIGS = ("config.json", "preprocessor_config.json")
IN_TOOLS = "VIDETTE_IN_EXPORT_TOOLS"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def trace(model: Any, example: Any, outputs: list[str], any_size: bool, target: Path) -> None:
    import torch

    axes = {name: {0: "batch"} for name in ["pixel_values", *outputs]}
    if any_size:
        axes["pixel_values"] |= {2: "height", 3: "width"}
    names = {"input_names": ["pixel_values"], "output_names": outputs}
    torch.onnx.export(
        model.eval(), (example,), target, dynamic_axes=axes, opset_version=17, dynamo=False, **names
    )


def export_timm(source: Path, target: Path) -> None:
    import timm
    import torch

    model = timm.create_model(f"local-dir:{source}", pretrained=True, exportable=True)
    trace(model, torch.zeros(1, *model.pretrained_cfg["input_size"]), ["logits"], False, target)
    config = json.loads((source / "config.json").read_text())
    subset = timm.data.infer_imagenet_subset(model)
    if subset and "label_names" not in config:
        names = timm.data.ImageNetInfo(subset).label_descriptions()
        target.with_suffix(".json").write_text(json.dumps({"labels": names}))


def export_transformers(source: Path, target: Path) -> None:
    import torch
    import transformers

    architectures = "".join(
        json.loads((source / "config.json").read_text()).get("architectures", [])
    )
    if "ForObjectDetection" in architectures:
        kind, outputs = transformers.AutoModelForObjectDetection, ["logits", "pred_boxes"]
    elif "ForImageClassification" in architectures:
        kind, outputs = transformers.AutoModelForImageClassification, ["logits"]
    elif "ForSemanticSegmentation" in architectures:
        kind, outputs = transformers.AutoModelForSemanticSegmentation, ["logits"]
    elif "ForDepthEstimation" in architectures:
        kind, outputs = transformers.AutoModelForDepthEstimation, ["predicted_depth"]
    else:
        sys.exit(f"found '{architectures}'; expected a model for boxes, classes, masks or depth")
    model = kind.from_pretrained(source, attn_implementation="eager")
    processor = transformers.AutoImageProcessor.from_pretrained(source)
    example = processor(
        torch.zeros(3, 480, 480, dtype=torch.uint8), return_tensors="pt"
    ).pixel_values

    whole = model.forward
    model.forward = lambda pixels: tuple(map(whole(pixel_values=pixels).get, outputs))
    trace(model, example, outputs, bool(processor.size.get("longest_edge")), target)


def export_ultralytics(source: Path, target: Path) -> None:
    os.environ["YOLO_AUTOINSTALL"] = "false"
    from ultralytics import YOLO

    with tempfile.TemporaryDirectory() as scratch:  # It writes beside the checkpoint.
        model = YOLO(shutil.copy(source, scratch))
        shutil.move(model.export(format="onnx", simplify=False), target)


def download(name: str) -> tuple[Path, str]:
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    # Only safetensors: the other weight formats run code when they are loaded.
    patterns = [*CONFIGS, "*.safetensors", "*.safetensors.index.json"]
    folder = Path(snapshot_download(repository, revision=revision or None, allow_patterns=patterns))
    return folder, folder.name


def export(checkpoint: str, folder: Path) -> None:
    source, revision = Path(checkpoint), None
    if checkpoint.startswith("hf:"):
        source, revision = download(checkpoint.removeprefix("hf:"))
    target = folder / "model.onnx"
    if source.is_file():
        tool, weights = "ultralytics", [source]
        export_ultralytics(source, target)
    else:
        is_timm = "pretrained_cfg" in json.loads((source / "config.json").read_text())
        tool, weights = "timm" if is_timm else "transformers", sorted(source.glob("*.safetensors"))
        (export_timm if is_timm else export_transformers)(source, target)
        for config in CONFIGS:
            if (source / config).exists():
                shutil.copyfile(source / config, folder / config)
    record = {
        "source": checkpoint,
        "revision": revision,
        "source_sha256": {path.name: sha256(path) for path in weights},
        "sha256": sha256(target),
        "tools": {name: importlib.metadata.version(name) for name in ("torch", tool)},
    }
    (folder / "export.json").write_text(json.dumps(record, indent=2) + "\n")


def main(cache: str, checkpoint: str, out: str) -> None:
    folder = Path(out)
    is_ultralytics = checkpoint.endswith(".pt") and Path(checkpoint).is_file()
    if not (
        is_ultralytics or checkpoint.startswith("hf:") or Path(checkpoint, "config.json").exists()
    ):
        sys.exit(
            f"found '{checkpoint}'; expected hf:OWNER/REPO, a Hugging Face folder or a .pt file"
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        sys.exit(f"{folder} exists and is not an empty folder. Choose a new one.")
    if IN_TOOLS not in os.environ:
        python = os.environ.get("VIDETTE_EXPORT_PYTHON") or tools_python(
            Path(cache), is_ultralytics
        )
        os.execvpe(python, [python, "-W", "ignore", *sys.argv], {**os.environ, IN_TOOLS: "1"})

    result = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The tools print to standard output, which is for the result.
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        partial = Path(scratch, "export")
        partial.mkdir()
        try:
            export(checkpoint, partial)
        except Exception as error:  # The tools raise errors of every kind.
            sys.exit(f"cannot export {checkpoint}: {type(error).__name__}: {error}")
        partial.replace(folder)
    print(folder / "model.onnx", file=result, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
