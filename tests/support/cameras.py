"""Cameras that owe nothing to Vidette: FFmpeg feeding MediaMTX."""

import base64
import hashlib
import json
from pathlib import Path

import numpy as np
from PIL import Image
from support.cli import command
from support.media import clip
from support.processes import Process, free_port, wait_until

# A red ball that swings across and back in 200 frames. The frame rate is to be filled in.
BALL = (
    "videotestsrc is-live=true pattern=ball foreground-color=0xffff0000 ! "
    "video/x-raw,format=I420,width=160,height=120,framerate={}/1"
)
KEYFRAMES = {
    "h264": ("-c:v", "libx264", "-g", 10, "-bf", 0, "-preset", "ultrafast"),
    "h265": ("-c:v", "libx265", "-x265-params", "keyint=10:bframes=0:log-level=none"),
}


def media_server(user=None, password=None, rtmp=None, **settings):
    """With a user, it asks those who watch to log in. `settings` are MediaMTX's."""
    port = free_port()
    watcher = {"user": user or "any", "permissions": [{"action": "read"}]}
    if password:
        watcher["pass"] = "sha256:" + _digest(password)
    config = {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "rtmp": bool(rtmp),
        "rtmpAddress": f"127.0.0.1:{rtmp}",
        **dict.fromkeys(("hls", "webrtc", "srt"), False),
        "authInternalUsers": [{"user": "any", "permissions": [{"action": "publish"}]}, watcher],
        "paths": {"all_others": {}},
        **settings,
    }
    path = Path(f"server{port}.yml")
    path.write_text(json.dumps(config))
    return Process("mediamtx", path, port=port)


def _digest(password):
    return base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()


class Camera:
    """Shows media.picture(), 20 times a second. It is off until it is started."""

    def __init__(self, user=None, password=None, **settings):
        self.server = media_server(user, password, **settings)
        self.url = f"rtsp://127.0.0.1:{self.server.port}/cam"
        self.feeder = None

    def start(self, codec="h264", sound=None, image=None):
        """`sound` is a file to play beside the picture, and a codec for it."""
        file = clip(f"{self.server.port}.mp4", *KEYFRAMES[codec], image=image, frames=40, rate="20")
        return self.play(file, sound)

    def play(self, file, sound=None):
        self.server.start()
        earlier = self.server.out.stat().st_size
        looped = ("-re", "-stream_loop", -1, "-i")
        more = (*looped, sound[0], "-c:a", sound[1], "-ar", 8000, "-ac", 1) if sound else ()
        target = ("-c:v", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", self.url)
        self.feeder = Process("ffmpeg", "-v", "error", *looped, file, *more, *target).start()
        self.feeder.until(lambda: "is publishing" in self.server.out.read_text()[earlier:])
        return self

    def stop(self):
        self.server.kill()
        self.feeder.kill()


def watch(url, frames=3):
    """The codec and a late picture, once the stream is there."""
    arguments = ("-v", "info", "-y", "-rtsp_transport", "tcp", "-analyzeduration", 1, "-i", url)
    out = ("-frames:v", frames, "-update", 1, "seen.png")

    def attempt():
        done = command("ffmpeg", "-nostdin", *arguments, *out, status=None)
        return done.returncode == 0 and done.stderr

    log = wait_until(attempt)
    return log.split("Video: ")[1].split()[0].strip(","), np.asarray(Image.open("seen.png"), int)
