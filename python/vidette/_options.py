"""The options as types. scripts/generate makes this file."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Path = str | os.PathLike[str]


class StageOptions(TypedDict, total=False):
    model_info: Path | Mapping[str, Any]
    module: str
    settings: Path | Mapping[str, Any]
    labels: Path
    prompts: Sequence[str | int]
    classes: Sequence[str | int]
    confidence: float
    class_confidence: float | str | Mapping[str, float | str]
    min_size: float | str | Mapping[str, float | str]
    nms_threshold: float
    results: int
    alphabet: str
    pattern: str
    gallery: Path
    on: Sequence[str | int]
    refresh: int
    interval: int
    tiles: bool
    tile_size: int
    motion: bool
    input_shape: str
    batch_size: int
    batch_timeout: float | str
    overload: Literal["auto", "wait", "skip"]
    workers: int
    threads: int
    backend: str
    device: str
    precision: Literal["fp32", "bf16", "fp16"]
    device_tensors: bool
    backend_options: Sequence[str]


class SourceOptions(TypedDict, total=False):
    id: str
    start_time: str
    video: Path
    only: str
    fps: float
    video_track: int
    reader: Literal["auto", "ffmpeg", "gstreamer"]
    video_decoder: Literal["auto", "software", "cuda", "vaapi", "vulkan"]
    sound: bool
    timeout: float | str
    poll: float | str
    ca: Path
    fingerprint: str


class OutputOptions(TypedDict, total=False):
    json: Path
    csv: Path
    mot: Path
    refine: bool
    out: Path
    serve: str | int
    codec: Literal["h264", "h265", "av1"]
    bitrate: int
    software_encoder: bool
    publish: Sequence[str]
    events_only: bool
    spool: Path
    events: Path
    counts: Path
    movements: Path
    every: float | str
    on_clock: bool
    report: Path
    heatmap: Path
    export: str
    clips: Path
    link: str
    tracks: Path
    snapshots: Path
    blur: Sequence[str | int]
    pixelate: Sequence[str | int]
    hide_area: str | Sequence[str | Sequence[Any]]
    contact_sheet: Path
    mute: bool
    draw: bool
    bulk: bool
    show: bool
    append: bool


class JobOptions(TypedDict, total=False):
    skip_decoding: bool
    skip_still: bool
    gpu_frames: bool
    metrics: str | int
    telemetry: Path
