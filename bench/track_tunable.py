"""A build of the tracker whose constants can be set, with a fast scorer."""

import ctypes
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from measuring import BENCH, CORES
from numpy.typing import NDArray
from track_sequences import Rows, Sequence

ROOT = BENCH.parent
TUNED = ("tracker", "box_filter", "track_conditions", "camera_motion")
OTHERS = ("analytics/assignment", "core/mapping", "core/grids", "core/rect", "core/timeline")
CONSTANT = re.compile(r"^constexpr float k(\w+) = ([-\d.]+)F?;", re.MULTILINE)


class Facts(ctypes.Structure):
    _fields_ = (
        ("fps", ctypes.c_float),
        *((name, ctypes.c_int) for name in ("width", "height", "frames")),
        ("min_height", ctypes.c_float),
    )


def with_roles(rows: Rows, roles: NDArray[np.int_] | int) -> NDArray[np.float32]:
    return np.ascontiguousarray(np.c_[rows[:, :7], np.broadcast_to(roles, len(rows))], np.float32)


def roles_of(sequence: Sequence) -> NDArray[np.int_]:
    """Target, distractor, region to ignore, or nothing."""
    flags, classes = sequence.truth[:, 6], sequence.truth[:, 7]
    kinds = (
        (flags == 1) & (classes == 1),
        np.isin(classes, sequence.distractor_classes),
        classes == sequence.region_class,
    )
    return np.select(kinds, (0, 1, 2), 3)


class TunableTracker:
    def __init__(self, folder: Path) -> None:
        self.constants: dict[str, float] = {}
        sources = [BENCH / "track_score.cpp", *(ROOT / f"src/{name}.cpp" for name in OTHERS)]
        for name in TUNED:
            text = (ROOT / f"src/analytics/{name}.cpp").read_text()
            found = {key: float(value) for key, value in CONSTANT.findall(text)}
            self.constants |= found
            variables = "".join(f"float k{key} = {value};\n" for key, value in found.items())
            sources.append(folder / f"{name}.cpp")
            sources[-1].write_text(
                f"#pragma GCC visibility push(default)\n{variables}#pragma GCC visibility pop\n"
                + CONSTANT.sub("", text)
            )

        def compile_one(source: Path) -> Path:
            flags = ("-std=c++20", "-O2", "-fPIC", "-fvisibility=hidden", "-ffunction-sections")
            target = folder / f"{source.stem}.o"
            includes = (f"-I{ROOT}/src", f"-I{ROOT}/include")
            subprocess.run([compiler, *flags, *includes, "-c", source, "-o", target], check=True)
            return target

        compiler = os.environ.get("CXX", "g++")
        self.pool = ThreadPoolExecutor(CORES)
        objects = self.pool.map(compile_one, sources)
        path = folder / "tracker.so"
        subprocess.run([compiler, "-shared", "-Wl,--gc-sections", *objects, "-o", path], check=True)
        self.library = ctypes.CDLL(path, os.RTLD_LAZY)
        self.library.trackAndScore.restype = ctypes.c_double

    def scores(self, sequences: list[Sequence], constants: dict[str, float]) -> Rows:
        """Each sequence's HOTA, with these constants in place of the tracker's own."""
        for name, value in (self.constants | constants).items():
            ctypes.c_float.in_dll(self.library, f"k{name}").value = value

        def score(sequence: Sequence) -> float:
            facts = Facts(sequence.fps, *sequence.size, sequence.frames, sequence.min_height)
            tables = (
                with_roles(sequence.detections, 0),
                with_roles(sequence.truth, roles_of(sequence)),
            )
            arguments = (
                part for rows in tables for part in (rows.ctypes, ctypes.c_size_t(len(rows)))
            )
            return float(self.library.trackAndScore(*arguments, ctypes.byref(facts)))

        return np.array(list(self.pool.map(score, sequences)))
