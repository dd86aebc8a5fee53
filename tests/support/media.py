"""Makes media with known content, and reads media back, with FFmpeg and Pillow."""

import json
import subprocess

import numpy as np
from PIL import Image
from support.cli import command

RED = (64, 48, 96, 64)
SPOKEN = "data/audio/sense_and_sensibility_01_austen_64kb-0870.wav"


def picture(size=(320, 200), red=RED):
    """Grey, with one red rectangle."""
    image = Image.new("RGB", size, (90, 90, 90))
    image.paste((255, 0, 0), (red[0], red[1], red[0] + red[2], red[1] + red[3]))
    return image


def ffmpeg(*arguments):
    command("ffmpeg", "-nostdin", "-v", "error", "-y", *arguments)


def clip(path, *options, image=None, frames=10, rate="25", before=()):
    """A video of one picture. `before` is for further inputs."""
    (image or picture()).save("still.png")
    codec = () if "-c:v" in options else ("-c:v", "libx264", "-crf", "12", "-preset", "fast")
    pixels = () if "-pix_fmt" in options else ("-pix_fmt", "yuv420p")
    source = ("-loop", "1", "-framerate", rate, "-i", "still.png")
    ffmpeg(*source, *before, "-frames:v", frames, *codec, *pixels, *options, path)
    return path


def moving(path, frames=20, size=(320, 200), rate=25):
    """Lossless. The red rectangle of frame N is red_at(N)."""
    for index in range(frames):
        picture(size, red_at(index)).save(f"moving{index}.png")
    ffmpeg(
        "-framerate",
        rate,
        "-i",
        "moving%d.png",
        "-frames:v",
        frames,
        "-c:v",
        "ffv1",
        "-pix_fmt",
        "bgr0",
        path,
    )
    return path


def red_at(index):
    return (20 + 4 * (index % 40), 48, 60, 40)


def probe(path, entries, stream="v:0"):
    arguments = ("-v", "error", "-of", "json", "-select_streams", stream, "-show_entries", entries)
    done = command("ffprobe", *arguments, path)
    assert done.stderr == "", f"{path}: {done.stderr}"
    return json.loads(done.stdout)


def frame_times(path):
    """Decodes the whole video."""
    return [float(frame["pts_time"]) for frame in probe(path, "frame=pts_time")["frames"]]


def first_frame(path, *options):
    """As a player shows it: rotated by its tag, and converted by its colour tags."""
    ffmpeg("-i", path, *options, "-frames:v", 1, "shown.png")
    return np.asarray(Image.open("shown.png").convert("RGB")).astype(int)


def audio_bytes(path):
    arguments = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        path,
        "-map",
        "0:a",
        "-c",
        "copy",
        "-f",
        "data",
        "-",
    ]
    return subprocess.run(arguments, capture_output=True, check=True).stdout
