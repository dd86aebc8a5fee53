"""Turns arguments into the text of a job, whose keys are those of a job file."""

import contextlib
import functools
import json
import logging
import os
import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vidette._errors import UsageError
from vidette._options import JobOptions, OutputOptions, Path, SourceOptions, StageOptions

Decoder = Callable[[list[NDArray[np.float32]], tuple[int, int]], ArrayLike]
"""Called with a model's output tensors and its input's width and height. Returns an array of
shape (N, 6): left, top, right, bottom, confidence, class id, in the input's pixels."""


class ModelOptions(StageOptions, total=False):
    """The command line's flags for a model, and a decoder."""

    decoder: Decoder


Chain = Sequence[Path | Mapping[str, Any]] | Path | Mapping[str, Any]


class SiteOptions(TypedDict, total=False):
    """The command line's flags for what to watch, beside lines, zones and rules."""

    anchor: Literal["center", "foot"]
    dwell: float | str
    directions: Mapping[str, str | Sequence[str]]
    stationary: float | str
    ignore: str | Sequence[Any]
    ground: str | Sequence[Any]


class RunOptions(ModelOptions, SiteOptions, SourceOptions, OutputOptions, JobOptions, total=False):
    """The command line's flags."""


def take(options: dict[str, Any], kind: type) -> dict[str, Any]:
    """Removes the options of one kind, and gives them as a job file spells them."""
    return keys_of({key: options.pop(key) for key in kind.__annotations__ if key in options})


def stages_of(model: Path | None, options: Mapping[str, Any], then: Chain) -> list[dict[str, Any]]:
    stages = [keys_of({"model": model or "", **options})]
    for given in [then] if isinstance(then, str | os.PathLike | Mapping) else then:
        stage = keys_of(given if isinstance(given, Mapping) else {"model": given})
        stages.append({"then": stage.pop("model", ""), **stage})
    return stages


def site_of(options: dict[str, Any], **named: Mapping[str, Any] | None) -> dict[str, Any]:
    """Removes the site's options, and gives them with the lines, zones and rules."""
    site = take(options, SiteOptions)
    anchor, dwell, directions = (site.pop(key, None) for key in ("anchor", "dwell", "directions"))
    if unknown := set(directions or ()) - set(named["lines"] or ()):
        raise UsageError(f"directions names {unknown.pop()!r}, and there is no such line")

    def whole(kind: str, name: str, own: Any) -> Any:
        if kind == "rules":
            return keys_of(own) if isinstance(own, Mapping) else own
        more = {"dwell": dwell} if kind == "zones" else {"directions": (directions or {}).get(name)}
        return keys_of(
            {"anchor": anchor, **more, **(own if isinstance(own, Mapping) else {"points": own})}
        )

    for kind, items in named.items():
        if isinstance(items, Mapping):
            site[kind] = {name: whole(kind, name, own) for name, own in items.items()}
        elif items is not None:
            site[kind] = items  # The reader says what is wrong with it.
    return site


def note(text: bytes) -> None:
    logging.getLogger("vidette").warning("%s", in_python_words(text.decode(errors="replace")))


def keys_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """As a job file spells them."""
    keys = {key.replace("_", "-"): value for key, value in options.items() if value is not None}
    for key in keys.keys() & {"model-info", "settings"}:
        if isinstance(keys[key], Mapping):
            keys[key] = json.dumps(keys[key])
    for key in keys.keys() & {"class-confidence", "min-size"}:
        if isinstance(keys[key], Mapping):
            keys[key] = [f"{label}={value}" for label, value in keys[key].items()]
    if "decoder" in keys:
        keys["module"] = _module_for(keys.pop("decoder"))
    return keys


def encode(job: Mapping[str, Any]) -> bytes:
    text = json.dumps(job, ensure_ascii=False, default=_plain)
    return text.encode(errors="surrogateescape")


def encode_arguments(job: Mapping[str, Any]) -> bytes:
    """Unlike a job file, they have no variables."""
    return encode(job).replace(b"${", b"$${")


def decode(text: bytes) -> dict[str, Any]:
    return dict(json.loads(text.decode(errors="surrogateescape")))


@contextlib.contextmanager
def errors_about_arguments() -> Iterator[None]:
    """Rewords what the library says about the job's text."""
    try:
        yield
    except UsageError as error:
        raise UsageError(in_python_words(str(error).removeprefix("the job, line 1: "))) from None


def in_python_words(text: str) -> str:
    for kind in (StageOptions, SourceOptions, OutputOptions, JobOptions):
        for name in kind.__annotations__:
            text = re.sub(rf"(?<![\w/.-]){name.replace('_', '-')}(?![\w/-]|\.\w)", name, text)
    text = re.sub(r"(?<=there is no key ')[^']*", _with_underscores, text)
    for theirs, ours in _WORDS.items():
        text = text.replace(theirs, ours)
    return text


def _with_underscores(key: re.Match[str]) -> str:
    return key[0].replace("-", "_")


_WORDS = {
    "is a group of keys;": "is a dict;",
    "is empty; expected": "is None; expected",
    "expected keys with values": "expected a dict",
    "expected true or false": "expected True or False",
}


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


@functools.cache
def _module_for(decoder: Decoder) -> str:
    from vidette import _native

    def call(outputs: list[NDArray[np.float32]], width: int, height: int) -> NDArray[Any] | str:
        try:
            rows = np.ascontiguousarray(decoder(outputs, (width, height)), np.float32)
            if rows.size and (rows.ndim != 2 or rows.shape[1] != 6):
                raise ValueError(f"it gave the shape {rows.shape}; expected rows of 6 numbers")
            return rows[np.isfinite(rows).all(axis=1)] if rows.size else rows.reshape(0, 6)
        except BaseException:
            return "the Python decoder failed:\n" + traceback.format_exc()

    name = f"python-{id(call)}"
    _native.register_decoder(name, call)
    return name
