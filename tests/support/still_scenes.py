"""Videos of a yard in which little happens."""

import subprocess

import numpy as np

WIDTH, HEIGHT, RATE = 320, 192, 25
X264 = ("libx264", "-preset", "fast", "-sc_threshold", 0)


def walker(first, last):
    """A red box that crosses the picture between two frames."""

    def draw(frame, index):
        if first <= index <= last:
            x = (WIDTH - 40) * (index - first) // (last - first)
            frame[40:100, x : x + 40] = (255, 0, 0)

    return draw


def parked(frame, _index):
    frame[130:170, 200:260] = (0, 0, 255)


def clock(frame, index):
    """Changes once a second, as the last digit of a camera's clock does."""
    strokes = np.random.default_rng(index // RATE).integers(0, 2, (2, 2)) * 255
    frame[8:24, 288:304] = np.kron(strokes, np.ones((8, 8)))[..., None]


def yard(path, frames, *things, codec=(*X264, "-g", 2 * RATE), noise=4):
    random = np.random.default_rng(1)
    ground = np.kron(random.integers(60, 130, (12, 20)), np.ones((16, 16)))[..., None].repeat(3, 2)
    source = ("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{HEIGHT}", "-r", RATE)
    filters = ("-vf", f"format=yuv420p,noise=alls={noise}:allf=t")
    arguments = ("ffmpeg", "-v", "error", "-y", *source, "-i", "-", *filters, "-c:v", *codec, path)
    with subprocess.Popen(list(map(str, arguments)), stdin=subprocess.PIPE) as encoder:
        for index in range(frames):
            frame = ground.astype(np.uint8)
            for draw in things:
                draw(frame, index)
            encoder.stdin.write(frame.tobytes())
    assert encoder.returncode == 0
    return path
