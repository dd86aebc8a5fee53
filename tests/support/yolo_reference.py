"""YOLOv8's masks and keypoints from a TFLite file, in NumPy, with nothing of Vidette."""

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from PIL import Image
from pycocotools import mask as rle


def sample(image, rows, columns):
    """Bilinear, at positions whose pixel centres are the halves."""
    for axis, positions in enumerate((rows, columns)):
        at = np.clip(positions - 0.5, 0, image.shape[axis] - 1)
        below = at.astype(int)
        above = np.minimum(below + 1, image.shape[axis] - 1)
        weight = (at - below).reshape([-1 if a == axis else 1 for a in range(image.ndim)])
        image = image.take(below, axis) * (1 - weight) + image.take(above, axis) * weight
    return image


def infer(model, pixels):
    (given,) = model.get_input_details()
    scale, zero = given["quantization"]
    model.set_tensor(
        given["index"], np.round(pixels / 255 / scale + zero).astype(given["dtype"])[None]
    )
    model.invoke()
    outputs = []
    for output in model.get_output_details():
        scale, zero = output["quantization"]
        outputs.append((model.get_tensor(output["index"])[0].astype(float) - zero) * (scale or 1))
    return sorted(outputs, key=np.ndim)


def survivors(corners, scores, classes):
    order, kept = list(np.argsort(-scores, kind="stable")), []
    areas = (corners[:, 2:] - corners[:, :2]).prod(1)
    while order:
        best, rest = order[0], np.array(order[1:], int)
        kept.append(best)
        sides = np.minimum(corners[rest, 2:], corners[best, 2:]) - np.maximum(
            corners[rest, :2], corners[best, :2]
        )
        shared = sides.clip(0).prod(1)
        overlap = shared / (areas[rest] + areas[best] - shared + 1e-9)
        order = list(rest[(overlap <= 0.45) | (classes[rest] != classes[best])])
    return kept


def predict_one(model, path, threshold):
    image = np.asarray(Image.open(path).convert("RGB"), float)
    side = model.get_input_details()[0]["shape"][1]
    size = np.array(image.shape[1::-1])
    fitted = np.round(size * side / size.max()).astype(int)
    gain, offset = fitted / size, (side - fitted) // 2
    canvas = np.full((side, side, 3), 114.0)
    columns, rows = ((np.arange(fitted[i]) + 0.5) / gain[i] for i in (0, 1))
    canvas[offset[1] : offset[1] + fitted[1], offset[0] : offset[0] + fitted[0]] = sample(
        image, rows, columns
    )

    table, *prototypes = infer(model, canvas)
    count = 80 if prototypes else 1
    table = table.T[table[4 : 4 + count].max(0) >= threshold]
    scores, classes = table[:, 4 : 4 + count].max(1), table[:, 4 : 4 + count].argmax(1)
    corners = np.hstack([table[:, :2] - table[:, 2:4] / 2, table[:, :2] + table[:, 2:4] / 2]) * side
    columns, rows = ((np.arange(size[i]) + 0.5) * gain[i] + offset[i] for i in (0, 1))
    for index in survivors(corners, scores, classes):
        found = {"class_id": int(classes[index]), "confidence": float(scores[index])}
        rest, (left, top, right, bottom) = table[index, 4 + count :], corners[index]
        if prototypes:
            inside = np.outer(
                (rows >= top) & (rows < bottom), (columns >= left) & (columns < right)
            )
            pixels = (sample(prototypes[0] @ rest, rows / 4, columns / 4) > 0) & inside
            found["mask"] = rle.encode(np.asfortranarray(pixels, np.uint8))
        else:
            places = (rest.reshape(-1, 3)[:, :2] * side - offset) / gain
            found["keypoints"] = [{"x": x, "y": y} for x, y in places]
        yield found


def predict(path, folder, threshold):
    model = Interpreter(str(path))
    model.allocate_tensors()
    return {image.name: list(predict_one(model, image, threshold)) for image in folder.iterdir()}
