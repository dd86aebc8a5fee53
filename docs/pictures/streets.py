"""Draws the clips that the manual's pictures show, so that those hold nobody else's footage.

`streets.py FILE.mp4` draws share/street.mp4, and `streets.py FOLDER` draws it and three others.
Each clip lasts 24 s and loops smoothly. In that time, three people and three cars pass each way.
"""

import math
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cairo

WIDTH, HEIGHT, RATE, FRAMES = 960, 540, 15, 360
COATS = ("#b5362f", "#27496d", "#e0a526", "#2f6b4f", "#22242a", "#d9d4c7", "#6b4a8a")
CARS = ("#c0392b", "#ecf0f1", "#2e6da4", "#3b3f46", "#d9a21b")
SKINS = ("#e8b894", "#c68a5e", "#7d5035")
# The label, the y of the ground, the scale, and how many there are.
ROWS = (
    ("person", 278, 1.1, 3),
    ("car", 356, 0.9, 1),
    ("car", 428, 1.05, 1),
    ("person", 522, 1.55, 3),
)
Point = tuple[float, float]


class Pen:
    def __init__(self) -> None:
        self.surface = cairo.ImageSurface(cairo.FORMAT_RGB24, WIDTH, HEIGHT)
        self.on = cairo.Context(self.surface)
        self.on.set_line_cap(cairo.LINE_CAP_ROUND)
        self.on.set_line_join(cairo.LINE_JOIN_ROUND)

    def take(self, colour: str) -> None:
        self.on.set_source_rgba(*(level / 255 for level in bytes.fromhex(colour[1:] + "ff")[:4]))

    def box(self, colour: str, x: float, y: float, width: float, height: float) -> None:
        self.take(colour)
        self.on.rectangle(x, y, width, height)
        self.on.fill()

    def disc(self, colour: str, x: float, y: float, radius: float) -> None:
        self.take(colour)
        self.on.arc(x, y, radius, 0, math.tau)
        self.on.fill()

    def path(self, colour: str, width: float, *points: Point, filled: bool = False) -> None:
        self.take(colour)
        self.on.set_line_width(width)
        for point in points:
            self.on.line_to(*point)
        if filled:
            self.on.close_path()
            self.on.fill_preserve()
        self.on.stroke()


def draw_street(pen: Pen, chance: random.Random) -> None:
    x = -40.0
    while x < WIDTH:
        width = chance.choice((220, 290, 360))
        pen.box(chance.choice(("#b9785c", "#d8c9ae", "#9aa7ad", "#c9a678")), x, 0, width, 230)
        pen.box("#00000030", x, 0, 4, 230)
        for left in range(int(x) + 22, int(x + width) - 50, 70):
            for top, height in ((12, 62), (112, chance.choice((72, 72, 118)))):
                pen.box("#efeae0", left - 3, top - 3, 46, height + 6)
                pen.box("#465a6b", left, top, 40, height)
                pen.box("#efeae0", left + 19, top, 2, height)
        x += width
    pen.box("#b8b5ad", 0, 230, WIDTH, 310)
    pen.box("#8d8b85", 0, 296, WIDTH, 148)
    pen.box("#55585e", 0, 304, WIDTH, 134)
    for left in range(0, WIDTH, 120):
        pen.box("#e6e4dc", left, 368, 60, 4)
        pen.path("#00000018", 1.5, (left, 446), (left * 1.15 - 72, HEIGHT))


def draw_person(pen: Pen, chance: random.Random, phase: float) -> None:
    coat, skin, legs = (
        chance.choice(COATS),
        chance.choice(SKINS),
        chance.choice(("#2b3a55", "#26262b")),
    )
    pen.path("#00000028", 6, (-16, 1), (18, 1))
    for side in (-1, 1):
        swing = side * math.sin(phase)
        foot = (18 * swing - 2, -4)
        pen.path(legs, 9.5, (0, -48), (10 * swing + 3, -26), foot)
        pen.path("#15151a", 5, (foot[0] - 1, -1), (foot[0] + 7, -1))
        hand = (-15 * swing + 4, -48)
        pen.disc(skin, hand[0], hand[1] + 3, 3.2)
        pen.path(coat, 7, (0, -79), (-11 * swing - 2, -63), hand)
        pen.path(coat, 6, (-6, -80), (6, -80), (6, -50), (-6, -50), filled=True)
    pen.path(skin, 5, (1, -85), (1, -88))
    pen.disc(chance.choice(("#2a1c14", "#111111", "#8a6230")), 0, -95, 7.5)
    pen.disc(skin, 2.4, -92.5, 6)
    pen.disc("#222222", 5.5, -94, 0.8)


def draw_car(pen: Pen, chance: random.Random, _phase: float) -> None:
    paint = chance.choice(CARS)
    pen.path("#00000050", 9, (-104, -1), (104, -1))
    roof = ((-76, -46), (-50, -69), (14, -70), (48, -47))
    pen.path(paint, 8, (-108, -16), (-107, -42), *roof, (100, -38), (110, -17), filled=True)
    pen.path("#22303c", 2, (-66, -47), (-47, -66), (12, -67), (40, -47), filled=True)
    pen.path(paint, 4, (-16, -68), (-16, -46))
    pen.path("#00000050", 1, (-16, -45), (-16, -15), (42, -15), (44, -45))
    pen.path("#ffffff50", 2, (-100, -39), (88, -37))
    pen.path("#fff4c9", 5, (98, -35), (108, -31))
    pen.path("#8c1010", 5, (-109, -39), (-100, -39))
    for x in (-66, 68):
        for colour, radius in (("#141416", 20), ("#b9bcc2", 11), ("#4a4c52", 4)):
            pen.disc(colour, x, -17, radius)


class Figure(NamedTuple):
    """Where a person or a car touches the ground. `way` is 1 to the right, and -1 to the left."""

    label: str
    x: float
    y: float
    way: int
    scale: float
    chance: random.Random


def figures(street: int, frame: int) -> Iterator[Figure]:
    """From the furthest to the nearest, and in the same order in every frame."""
    for row, (label, y, scale, count) in enumerate(ROWS):
        for index in range(count):
            chance = random.Random(100 * street + 10 * row + index)
            way = (-1) ** (row + index)
            laps = (1 if label == "person" else 3) * frame / FRAMES
            x = (chance.random() + way * laps) % 1 * (WIDTH + 260) - 130
            yield Figure(label, x, y + 5 * index, way, scale, chance)


def draw_frame(pen: Pen, street: int, frame: int) -> None:
    draw_street(pen, random.Random(street))
    for label, x, y, way, scale, chance in figures(street, frame):
        pen.on.save()
        pen.on.translate(x, y)
        pen.on.scale(way * scale, scale)
        draw = draw_person if label == "person" else draw_car
        draw(pen, chance, math.tau * frame / 18 + chance.random() * 6)
        pen.on.restore()


def write_clip(path: Path, street: int) -> None:
    raw = f"-v error -y -f rawvideo -pix_fmt bgr0 -s {WIDTH}x{HEIGHT} -r {RATE} -i -"
    codec = "-pix_fmt yuv420p -c:v libx264 -preset veryfast -g 30 -bf 0"
    with subprocess.Popen(
        ["ffmpeg", *raw.split(), *codec.split(), path], stdin=subprocess.PIPE
    ) as encoder:
        assert encoder.stdin
        pen = Pen()
        for frame in range(FRAMES):
            draw_frame(pen, street, frame)
            encoder.stdin.write(pen.surface.get_data())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    target = Path(sys.argv[1])
    if target.suffix == ".mp4":
        write_clip(target, 0)
    else:
        target.mkdir(parents=True, exist_ok=True)
        for number, name in enumerate(("High Street", "Station", "Market", "Harbour Road")):
            write_clip(target / f"{name}.mp4", number)
