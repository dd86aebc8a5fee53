"""The graphs that the catalog builds from SigLIP's weights embed as Transformers does."""

from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers
from PIL import Image
from support.cli import run, vidette

NAME = "google/siglip-base-patch16-224"


def cosine(ours, theirs):
    return float(torch.cosine_similarity(torch.tensor(ours), theirs, dim=-1))


@torch.no_grad()
def test_pictures_and_words(shared):
    file = Path(vidette("models", "pull", "siglip-base", timeout=900).stdout.strip())
    model = transformers.SiglipModel.from_pretrained(NAME)
    picture = Image.open(shared / "data/images/bus.jpg").convert("RGB")
    picture.save("bus.png")
    pixels = np.asarray(picture.resize((224, 224), Image.BICUBIC), np.float32) / 127.5 - 1
    theirs = model.vision_model(torch.tensor(pixels).permute(2, 0, 1)[None]).pooler_output
    (record,) = run("bus.png", "siglip-base", "--bulk")
    assert cosine(record["embedding"]["values"], theirs) > 0.999

    tokenizer = transformers.SiglipTokenizer.from_pretrained(NAME)
    ids = tokenizer(["A blue bus."], padding="max_length", return_tensors="pt").input_ids
    words = onnxruntime.InferenceSession(file.with_name("text.onnx"))
    (ours,) = words.run(None, {"input_ids": ids.numpy().astype(np.float32)})
    assert cosine(ours, model.text_model(ids).pooler_output) > 0.9999
