"""Prints the best box of each class of a YOLOv8 model. Usage: decode.py VIDEO MODEL"""

import sys
from typing import Any

import gi

gi.require_versions({"Gst": "1.0", "Vidette": "1.0"})  # type: ignore[attr-defined]
from gi.repository import Gst, Vidette  # noqa: E402


def decode(_element: Any, frame: Any, mlparam: Any, detections: Any) -> bool:
    rows = frame.get_tensor(0)[0]  # Centre, size, then a score for each class.
    origin = [mlparam.get_value(f"input-region-{axis}") for axis in ("x", "y")]
    size = [mlparam.get_value(f"input-region-{side}") for side in ("width", "height")]
    for index, scores in enumerate(rows[4:]):
        if scores.max() >= 0.5:
            centre, extent = rows[:4, scores.argmax()].reshape(2, 2)
            left, top = (centre - extent / 2 - origin) / size
            right, bottom = (centre + extent / 2 - origin) / size
            detections.append(
                Vidette.Detection(str(index), 100 * scores.max(), 0, left, top, right, bottom)
            )
    return True


Gst.init(None)
pipeline = Gst.parse_launch(
    "vdtsource name=source ! vdtpreprocess ! vdtinfer name=infer ! vdtpostprocess name=decoder ! "
    "text/x-raw ! fdsink"
)
pipeline.get_by_name("source").props.location = sys.argv[1]
pipeline.get_by_name("infer").props.model = sys.argv[2]
pipeline.get_by_name("decoder").connect("process-object-detection", decode)
pipeline.set_state(Gst.State.PLAYING)
end = pipeline.get_bus().timed_pop_filtered(
    Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR
)
pipeline.set_state(Gst.State.NULL)
sys.exit(end.parse_error()[0].message if end.type == Gst.MessageType.ERROR else 0)
