"""Results as pandas tables."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from vidette._errors import UsageError

if TYPE_CHECKING:
    import pandas

Rows = Literal["objects", "events"]

_FRAME = {
    "source": "string",
    "sequence": "int64",
    "time_s": "float64",
    "utc": "datetime64[ms, UTC]",
}
_SUBJECT = {"tracking_id": "Int64", "label": "string", "class_id": "Int64", "confidence": "float64"}
_COLUMNS = {
    "objects": {
        **{"id": "Int64", "parent_id": "Int64", **_SUBJECT},
        **dict.fromkeys(("x", "y", "width", "height", "speed_kmh"), "float64"),
        **{"predicted": "bool", "zones": "object", "text": "string", "stage": "string"},
    },
    "events": {
        **dict.fromkeys(("id", "type", "name", "direction", "direction_name", "from"), "string"),
        **{**_SUBJECT, "duration_s": "float64", "count": "Int64", "speed_kmh": "float64"},
        **dict.fromkeys(("snapshot", "clip"), "string"),
    },
}


def _objects_in(holder: Mapping[str, Any], parent: int | None = None) -> Iterator[dict[str, Any]]:
    for found in holder.get("classifications", []):
        yield {**found, "parent_id": parent, "predicted": False, "zones": []}
    for found in holder.get("objects", []):
        yield {"predicted": False, "zones": [], **found, "parent_id": parent}
        yield from _objects_in(found, found["id"])


def _events_in(frame: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for event in frame.get("events", []):
        yield {**event, "duration_s": (event["end_ns"] - event["start_ns"]) / 1e9}


def to_pandas(frames: Iterable[Mapping[str, Any]], rows: Rows = "objects") -> "pandas.DataFrame":
    """Makes a DataFrame of frames or records: a row per object and classification, or per event."""
    import pandas

    if rows not in _COLUMNS:
        raise UsageError(f"rows is {rows!r}; expected 'objects' or 'events'")
    columns = _FRAME | _COLUMNS[rows]
    table = []
    for frame in frames:
        time = frame["pts_ns"] / 1e9 if "pts_ns" in frame else None
        start = [frame["source"], frame["sequence"], time, frame.get("utc")]
        for row in _objects_in(frame) if rows == "objects" else _events_in(frame):
            table.append(start + [row.get(key) for key in _COLUMNS[rows]])
    return pandas.DataFrame(table, columns=list(columns)).astype(columns)
