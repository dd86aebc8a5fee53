"""The graphs that the catalog builds from OWL-ViT's weights find what Transformers finds."""

import pytest
import torch
import transformers
from PIL import Image
from support.cli import box, iou, run

NAME = "google/owlvit-base-patch32"


@pytest.mark.parametrize(
    ("picture", "prompts"),
    [
        ("bus.jpg", ["a person", "a bus", "a wheel", "a shoe"]),
        ("grace_hopper.bmp", ["A Navy officer's cap", "glasses", "the U.S. flag, 50 stars", "tie"]),
        ("cat_720p.jpg", ["un chat tigré", "猫", "a cat's eye 👁"]),
    ],
)
@torch.no_grad()
def test_boxes_and_scores(shared, tmp_path, picture, prompts):
    image = Image.open(shared / "data/images" / picture).convert("RGB")
    image.save("in.png")
    processor = transformers.AutoProcessor.from_pretrained(NAME)
    model = transformers.OwlViTForObjectDetection.from_pretrained(NAME)
    outputs = model(**processor(text=[prompts], images=image, return_tensors="pt"))
    least = outputs.logits.sigmoid().max().item() / 4
    (theirs,) = processor.post_process_grounded_object_detection(outputs, least, [image.size[::-1]])
    (tmp_path / "prompts.txt").write_text("\n".join(prompts))
    arguments = (
        "--labels",
        tmp_path / "prompts.txt",
        "--confidence",
        least / 2,
        "--nms-threshold",
        1,
    )
    ours = run("in.png", "owlvit-base", *arguments, timeout=900)[0]["objects"]
    assert len(theirs["scores"]) > 0
    for corners, score, label in zip(
        *(theirs[k] for k in ("boxes", "scores", "labels")), strict=True
    ):
        x, y, right, bottom = corners.clamp(min=0).minimum(torch.tensor(image.size * 2)).tolist()
        overlap, same = max(
            (iou(box(own), (x, y, right - x, bottom - y)), i) for i, own in enumerate(ours)
        )
        assert (overlap > 0.95, ours[same]["label"]) == (True, prompts[label])
        assert ours[same]["confidence"] == pytest.approx(score.item(), rel=0.02)
