"""Writes what is made from the option table into a folder. A test checks that it is up to date."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vidette import _native

Row = dict[str, Any]
TABLES = _native.options()
SCHEMA = "share/job.schema.json"
OFF = {"enum": [False, "off", []]}

PAGE = """# Options

Each option is a flag of [`vidette run`](command-line.md), a key of a [job file](job-file.md), and
an argument in [Python](python.md), where its dashes are underscores. Most are also properties of
the [elements](element-reference.md). `scripts/generate` makes this page.

A duration is like `500ms`, `3s`, `5m`, `1h` or `1d`. A bare number is seconds, but for
`batch-timeout`, where it is milliseconds. Elements take milliseconds.
"""
TITLES = {"stage": "Of a model", "source": "Of a source", "outputs": "Outputs", "job": "Of the job"}

MODULE = '''"""The options as types. scripts/generate makes this file."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Path = str | os.PathLike[str]
'''
CLASSES = {"stage": "Stage", "source": "Source", "outputs": "Output", "job": "Job"}
# Arguments of their own, or for a stage or a source that is given as a dict.
NOT_KEYWORDS = {"model", "location", "track", "resume"}


def plain(number: float) -> float:
    return int(number) if number == int(number) else number


def is_duration(row: Row) -> bool:
    return row["form"] in ("seconds", "milliseconds")


def schema_of(row: Row) -> dict[str, Any]:
    if is_duration(row):
        return {"$ref": "#/$defs/duration"}
    if row["form"] == "choice":
        return {"enum": row["value"].split("|")}
    if row["type"] in ("integer", "number"):
        least = row["least"] if row["default"] is None else min(row["least"], row["default"])
        return {"type": row["type"], "minimum": plain(least), "maximum": plain(row["most"])}
    if row["form"] == "dataset":
        return {"type": "string", "pattern": "^(coco|yolo):."}
    if row["form"] == "polygons":
        return {"type": ["string", "array"], "maxItems": plain(row["most"])}
    if row["type"] == "list":
        return {"$ref": "#/$defs/names", "maxItems": plain(row["most"])}
    if row["form"] == "address":
        return {"type": ["string", "integer"]}
    return {"type": "boolean" if row["type"] == "flag" else "string"}


def compact(value: Any, indent: int = 0, used: int = 0) -> str:
    """JSON in which whatever fits is on one line."""
    line = json.dumps(value)
    if indent + used + len(line) < 100 or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        ends, items = "[]", [compact(item, indent + 2) for item in value]
    else:
        ends = "{}"
        items = [f'"{key}": {compact(own, indent + 2, len(key) + 4)}' for key, own in value.items()]
    inner = ",\n".join(" " * (indent + 2) + item for item in items)
    return f"{ends[0]}\n{inner}\n{' ' * indent}{ends[1]}"


def schema() -> str:
    """Its other parts are written by hand."""
    whole = json.loads((Path(__file__).parents[1] / SCHEMA).read_text())
    parts = whole["$defs"]
    rows = {name: {row["key"]: schema_of(row) for row in table} for name, table in TABLES.items()}
    parts["stage"]["anyOf"][1]["properties"] = {"then": {"type": "string"}, **rows["stage"]}
    parts["outputs"]["properties"] = {
        key: {"anyOf": [own, {"$ref": "#/$defs/off"}]} for key, own in rows["outputs"].items()
    }
    parts["off"] = OFF
    per_source = {row["key"]: schema_of(row) for row in TABLES["job"] if row["per_source"]}
    parts["source"]["anyOf"][1]["properties"] |= rows["source"] | per_source
    whole["properties"] |= rows["job"]
    return compact(whole) + "\n"


def python_type(row: Row) -> str:
    if is_duration(row):
        return "float | str"
    if row["form"] == "choice":
        return f"Literal{json.dumps(row['value'].split('|'))}"
    if row["form"] == "path":
        return "Path | Mapping[str, Any]" if "JSON" in row["value"] else "Path"
    if row["form"] == "polygons":
        return "str | Sequence[str | Sequence[Any]]"
    if "A=" in row["value"]:
        return "float | str | Mapping[str, float | str]"
    if row["type"] == "list":
        return "Sequence[str]" if row["form"] == "repeated" else "Sequence[str | int]"
    if row["form"] == "address":
        return "str | int"
    return {"flag": "bool", "integer": "int", "number": "float", "text": "str"}[row["type"]]


def module() -> Iterator[str]:
    yield MODULE
    for name, table in TABLES.items():
        yield f"\n\nclass {CLASSES[name]}Options(TypedDict, total=False):\n"
        for row in table:
            if row["key"] not in NOT_KEYWORDS:
                yield f"    {row['key'].replace('-', '_')}: {python_type(row)}\n"


def takes(row: Row) -> str:
    if row["type"] in ("integer", "number"):
        unit = {"seconds": " s", "milliseconds": " ms"}.get(row["form"], "")
        least = f"{row['least']:f}".rstrip("0").rstrip(".")
        return f"{least} to {plain(row['most']):,}{unit}"
    return f"`{row['value']}`".replace("|", r"\|") if row["value"] else "true or false"


def page() -> Iterator[str]:
    yield PAGE
    for name, table in TABLES.items():
        yield f"\n## {TITLES[name]}\n\n"
        yield "| Key | Takes | Default | Meaning | Other names |\n|---|---|---|---|---|\n"
        for row in table:
            default = row["default"]
            shown = json.dumps(plain(default) if isinstance(default, float) else default).strip('"')
            others = [f"`{row['flag']}`"] * (row["flag"] not in ("", f"--{row['key']}"))
            others += [f"property `{row['property']}`"] * (row["property"] not in ("", row["key"]))
            cells = (takes(row), shown if default else "", row["help"], ", ".join(others))
            yield f"| `{row['key']}` | {' | '.join(cells)} |\n"


if __name__ == "__main__":
    texts = {
        SCHEMA: schema(),
        "python/vidette/_options.py": "".join(module()),
        "docs/options.md": "".join(page()),
    }
    for name, text in texts.items():
        path = Path(sys.argv[1], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
