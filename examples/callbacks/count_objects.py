"""For vdtpython: attaches the number of objects of each class to the record, as `custom`."""

from collections import Counter
from typing import Any


def process(frame: dict[str, Any]) -> dict[str, int]:
    return Counter(found["label"] for found in frame["objects"])
