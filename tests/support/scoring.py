"""Scores by the reference tools: TrackEval for tracks and pycocotools for boxes."""

import contextlib
import io
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from trackeval.datasets._base_dataset import _BaseDataset
from trackeval.metrics import HOTA


def read_mot(path):
    return np.loadtxt(path, delimiter=",", ndmin=2)


def hota(truth, tracks):
    """HOTA in percent, by the MOT15 rules: every true box counts, unless it is marked with 0."""
    truth = truth[truth[:, 6] != 0]
    frames = range(1, int(max(truth[:, 0].max(), tracks[:, 0].max())) + 1)
    data = {"num_timesteps": len(frames)}
    boxes = {}
    for name, rows in (("gt", truth), ("tracker", tracks)):
        unique, ids = np.unique(rows[:, 1], return_inverse=True)
        data[f"num_{name}_ids"] = len(unique)
        data[f"num_{name}_dets"] = len(rows)
        data[f"{name}_ids"] = [ids[rows[:, 0] == frame] for frame in frames]
        boxes[name] = [rows[rows[:, 0] == frame, 2:6] for frame in frames]
    data["similarity_scores"] = [
        _BaseDataset._calculate_box_ious(true, found, box_format="xywh")
        for true, found in zip(boxes["gt"], boxes["tracker"], strict=True)
    ]
    return 100 * float(HOTA().eval_sequence(data)["HOTA"].mean())


def coco_metrics(annotations, records):
    """The twelve box metrics in percent, mAP first."""
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO(annotations)
        images = {image["file_name"]: image["id"] for image in coco.imgs.values()}
        categories = {category["name"]: category["id"] for category in coco.cats.values()}
        results = [
            {
                "image_id": images[Path(record["source"]).name],
                "category_id": categories[found["label"]],
                "bbox": [found[key] for key in ("x", "y", "width", "height")],
                "score": found["confidence"],
            }
            for record in records
            for found in record["objects"]
            if found["label"] in categories
        ]
        evaluation = COCOeval(coco, coco.loadRes(results), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return list(100 * evaluation.stats)


def coco_ap(annotations, kind, objects_by_file):
    """Mask or keypoint AP in percent. Class ids count COCO's categories from 0."""
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO(annotations)
        categories = sorted(coco.cats)
        results = []
        for image in coco.imgs.values():
            for found in objects_by_file[image["file_name"]]:
                result = {"image_id": image["id"], "score": found["confidence"]}
                result["category_id"] = categories[found["class_id"]]
                if kind == "segm":
                    result["segmentation"] = {key: found["mask"][key] for key in ("size", "counts")}
                else:
                    result["keypoints"] = [
                        v for p in found["keypoints"] for v in (p["x"], p["y"], 1)
                    ]
                results.append(result)
        evaluation = COCOeval(coco, coco.loadRes(results), kind)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return 100 * evaluation.stats[0]
