"""Runs the NVR, uses its API, and reads what it stores without its help."""

import base64
import http.client
import json
import os
import shutil
import signal
import sqlite3
import struct
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

from support.cameras import KEYFRAMES
from support.cli import VIDETTE, command, unavailable
from support.media import clip, ffmpeg, frame_times, picture
from support.processes import Process, free_port
from support.tiny_models import colour_embedder


def now_ms():
    return round(1000 * time.time())


class Nvr(Process):
    """It is off until it is started. `job` has further keys of the job file."""

    def __init__(self, model, sources, job=None, prefix=(), **settings):
        port = free_port()
        own = {key.replace("_", "-"): value for key, value in settings.items()}
        self.job = {
            "sources": sources,
            "stages": {"model": str(model), "backend": "onnxruntime"},
            "nvr": {"listen": port, "segment": "2s", "reserve": 0, **own},
            **(job or {}),
        }
        Path("cameras.yaml").write_text(json.dumps(self.job))
        super().__init__(*prefix, VIDETTE, "nvr", "cameras.yaml", port=port)
        self.url = f"http://127.0.0.1:{port}/"
        self.headers = {}

    def reload(self, text=None):
        """Has it read `job`, or the text, as its job file. Returns what it said of that."""
        earlier = len(self.messages())
        Path("cameras.yaml").write_text(text or json.dumps(self.job))
        self.send(signal.SIGHUP)
        ends = ("the job file was read again", "the previous job keeps running")
        self.until(lambda: any(words in self.messages()[earlier:] for words in ends))
        return self.messages()[earlier:]

    def open(self, path, method="GET", body=None, headers=None, **query):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        if isinstance(body, dict):
            body, headers = (
                json.dumps(body),
                {"Content-Type": "application/json", **(headers or {})},
            )
        query = urlencode({key.rstrip("_"): value for key, value in query.items()}, doseq=True)
        headers = {"Connection": "close", **self.headers, **(headers or {})}
        connection.request(method, path + (query and "?" + query), body, headers)
        return connection.getresponse()

    def fetch(self, route, status=200, **request):
        with self.open("/api/" + route, **request) as reply:
            body = reply.read()
        assert reply.status == status, body
        return body

    def get(self, route, **request):
        return json.loads(self.fetch(route, **request))

    def refusal(self, route, status=400, **request):
        return self.get(route, status=status, **request)["error"]

    def camera(self, name):
        return next(own for own in self.get("status")["cameras"] if own["id"] == name)

    def events(self, **query):
        return self.get("events", **query)["events"]

    def change(self, camera, **settings):
        self.get(f"cameras/{camera}", method="PATCH", body=settings)

    def counts(self, **query):
        return self.get("counts", **query)["counts"]

    def store_events(self, events):
        """Adds them to the catalog, each like the API's."""
        self.get("status")  # It has the port before it has the catalog.
        with closing(sqlite3.connect("recordings/catalog.db", timeout=60)) as catalog, catalog:
            for event in events:
                details = dict(event)
                kind = [details.pop(key, "") for key in ("camera", "type", "zone", "class")]
                catalog.execute("INSERT OR IGNORE INTO event_kinds VALUES (NULL, ?, ?, ?, ?)", kind)
                catalog.execute(
                    "INSERT INTO events SELECT NULL, id, ?, ?, 0 FROM event_kinds "
                    "WHERE (camera, type, name, label) = (?, ?, ?, ?)",
                    (details.pop("time_ms") * 10**6, json.dumps(details), *kind),
                )

    def spans(self, camera):
        return self.get("timeline", camera=camera)["spans"]

    def await_footage(self, camera, seconds):
        """The latest unbroken stretch, once it is that long."""
        return self.until(
            lambda: [span for span in self.spans(camera)[-1:] if span[1] - span[0] > 1000 * seconds]
        )[0]

    def clip(self, path, camera, start, end, **query):
        """Returns the times that it covers."""
        query = {"camera": camera, "from": start, "to": end, "format": path[-3:], **query}
        with self.open("/api/clip", **query) as reply:
            Path(path).write_bytes(reply.read())
        assert reply.status == 200, Path(path).read_text()
        return [int(reply.headers[f"Clip-{edge}-Ms"]) for edge in ("Start", "End")]

    def live(self, **query):
        """Gives each message's header and payload."""
        with self.open("/api/live", **query) as reply:
            while lengths := reply.read(8):
                header, payload = (reply.read(size) for size in struct.unpack(">II", lengths))
                yield json.loads(header), payload

    def finish(self):
        assert self.stop() == 0, self.messages()


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def stored_changes():
    return json.loads(Path("cameras.changes.json").read_text())["cameras"]


def proxy(nvr, *directives, target="/"):
    """nginx, with the NVR under /nvr/ and nothing else set. It is off until it is started."""
    port = free_port()
    folders = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    Path("nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {"".join(f"{name}_temp_path .;" for name in folders)}
            server {{
                listen 127.0.0.1:{port};
                location /nvr/ {{
                    proxy_pass http://127.0.0.1:{nvr.port}{target}; {"".join(directives)}
                }}
            }}
        }}""")
    nginx = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    nginx or unavailable("there is no nginx")
    return Process(nginx, "-p", Path.cwd(), "-c", "nginx.conf", "-e", "stderr", port=port)


def store_footage(camera, start_ms, seconds, colour):
    """A segment of one colour with a tone, for an NVR to find when it starts."""
    start = datetime.fromtimestamp(start_ms / 1000, UTC)
    path = Path("recordings", camera, f"{start:%Y-%m-%d/%H-%M-%S.%f}"[:-3] + "Z.mkv")
    path.parent.mkdir(parents=True, exist_ok=True)
    sources = (f"color={colour}:320x200:10:d={seconds}", f"sine=440:r=8000:d={seconds}")
    tags = (f"VIDETTE_CAMERA={camera}", f"VIDETTE_START_NS={start_ms * 10**6}")
    ffmpeg(
        *(word for source in sources for word in ("-f", "lavfi", "-i", source)),
        *(word for tag in tags for word in ("-metadata", tag)),
        *(*KEYFRAMES["h264"], "-c:a", "pcm_mulaw", path),
    )


class Mounts:
    """A namespace in which a test may mount disks. What runs with `prefix` sees them."""

    def __init__(self):
        if command("unshare", "-rm", "true", status=None).returncode != 0:
            unavailable("a small disk needs user namespaces")
        holder = Process("unshare", "-rm", "sh", "-c", "touch entered && exec sleep 300").start()
        holder.until(Path("entered").exists)
        pid = holder.process.pid
        self.prefix = ("nsenter", "-t", pid, "-U", "-m", "-w", "--preserve-credentials")
        self.here = Path(f"/proc/{pid}/root{Path.cwd()}")

    def run(self, *words):
        command(*self.prefix, *words)

    def add_disk(self, name, size):
        Path(name).mkdir()
        self.run("mount", "-t", "tmpfs", "-o", f"size={size}", "none", name)
        return self.here / name


ABSENT = "rtsp://127.0.0.1:1/absent"


def unanalysed(location):
    return {"cam": {"location": str(location), "analysis": "off"}}


def noise(megabits):
    """A clip that fills a disk quickly."""
    source = ("-f", "lavfi", "-i", "nullsrc=s=320x240:r=20,noise=alls=99:allf=t", "-frames:v", 40)
    rate = ("-b:v", f"{megabits}M", "-maxrate", f"{megabits}M", "-bufsize", "1M")
    ffmpeg(*source, "-c:v", "libx264", "-preset", "ultrafast", "-g", 10, *rate, "noise.mp4")
    return "noise.mp4"


def files(folder="recordings"):
    return sorted(Path(folder).glob("*/*/*Z.mkv"))


def segments(folder="recordings"):
    with closing(sqlite3.connect(f"file:{folder}/catalog.db?mode=ro", uri=True)) as catalog:
        catalog.row_factory = sqlite3.Row
        rows = catalog.execute("SELECT * FROM segments ORDER BY start_ns").fetchall()
    return [{**row, "path": Path(folder, row["path"])} for row in map(dict, rows)]


def check_segments(folder="recordings"):
    """The catalog lists just the files that are there, and each plays for as long as it says."""
    listed = segments(folder)
    assert {row["path"] for row in listed} == set(files(folder))
    for row in listed:
        times = frame_times(row["path"])
        assert abs(times[-1] - times[0] - (row["end_ns"] - row["start_ns"]) / 1e9) < 0.3, row
    return listed


def site_with_people(model, **settings):
    """A red person is at the gate and in the yard, and a blue one at the door."""
    Path("people.txt").write_text("person\nperson\nperson\n")
    sources = {}
    for name, colour, x in (("gate", "red", 64), ("door", "blue", 64), ("yard", "#e01010", 160)):
        image = picture(red=(0, 0, 0, 0))
        image.paste(colour, (x, 48, x + 48, 160))
        file = clip(f"{name}.mp4", *KEYFRAMES["h264"], image=image, frames=40, rate="10")
        sources[name] = {"location": file, "name": name.title()}
    stage = {"model": str(model), "backend": "onnxruntime", "labels": "people.txt"}
    search = {"people": {"model": colour_embedder("colour.onnx"), "backend": "onnxruntime"}}
    return Nvr(model, sources, {"stages": stage}, search=search, **settings)
