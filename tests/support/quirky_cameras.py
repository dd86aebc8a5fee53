"""RTSP and HTTP cameras with the faults of real ones, on threads of the test's own process."""

import base64
import contextlib
import hashlib
import itertools
import re
import socketserver
import ssl
import struct
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from support.cli import command
from support.media import ffmpeg, picture, red_at
from support.processes import STARTED

RATE = 20
PASSWORD = "open-sesame"


def certificate(name, signer=None, address="192.0.2.1"):
    """Writes NAME.pem and NAME.key, and gives the fingerprint as OpenSSL prints it."""
    signing = ("-CA", f"{signer}.pem", "-CAkey", f"{signer}.key") if signer else ()
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")
    subject = ("-subj", f"/CN={name}", "-addext", f"subjectAltName=IP:{address}")
    files = ("-keyout", f"{name}.key", "-out", f"{name}.pem")
    command("openssl", "req", "-x509", *key, *subject, *signing, *files)
    shown = command("openssl", "x509", "-in", f"{name}.pem", "-noout", "-fingerprint", "-sha256")
    return shown.stdout.strip().split("=")[1]


def moving_frames(keyframe_every=10):
    """The NAL units of 40 H.264 frames. The red rectangle of frame N is red_at(N)."""
    name = f"every{keyframe_every}.h264"
    if not Path(name).exists():
        for index in range(40):
            picture(red=red_at(index)).save(f"frame{index}.png", compress_level=1)
        coding = ("-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "-crf", 12)
        options = ("-x264-params", f"aud=1:keyint={keyframe_every}")
        ffmpeg("-framerate", RATE, "-i", "frame%d.png", *coding, *options, name)
    frames = []
    for unit in re.split(b"\0?\0\0\1", Path(name).read_bytes())[1:]:
        if unit[0] & 31 == 9:
            frames.append([])
        else:
            frames[-1].append(unit)
    return frames


@dataclass
class Sound:
    """An SDP's lines for a track with payload type 97, and 400 bytes or so for each 0.1 s."""

    lines: str
    pieces: list = field(default_factory=list)
    status: str = "200 OK"


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False

    def __init__(self, scheme, tls=None, login=None, refusal="401 Unauthorized"):
        """`login` is Basic, or a Digest algorithm. `tls` names a certificate."""
        super().__init__(("127.0.0.1", 0), None)
        self.login, self.refusal = login, refusal
        self.requests, self.failed_logins, self.connections = [], 0, 0
        self.url = f"{scheme}{'s' * bool(tls)}://127.0.0.1:{self.server_address[1]}/cam"
        self.over = threading.Event()
        self.tls = tls and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if tls:
            self.tls.load_cert_chain(f"{tls}.pem", f"{tls}.key")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        STARTED.append(self)

    def url_with(self, password):
        return self.url.replace("://", f"://admin:{password}@")

    def kill(self):
        self.over.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, request, _):
        self.connections += 1
        with contextlib.suppress(OSError, ValueError):
            peer = self.tls.wrap_socket(request, server_side=True) if self.tls else request
            with peer, peer.makefile("rb") as lines:
                self.talk(peer, self.read_requests(lines))

    def read_requests(self, lines):
        while start := lines.read(1):
            if start == b"$":
                lines.read(struct.unpack(">xH", lines.read(3))[0])
                continue
            method, target, _ = (start + lines.readline()).decode().split()
            pairs = iter(lambda: lines.readline().decode().strip(), "")
            headers = {key.lower(): value for key, value in (one.split(": ", 1) for one in pairs)}
            self.requests.append((method, headers))
            yield method, target, headers

    def challenge(self, method, headers, nonce="n"):
        """The status and the header that refuse a request, if it is to be refused."""
        given = headers.get("authorization", "")
        if self.login is None:
            return None
        if self.login == "Basic":
            right = given == "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
            offer = 'Basic realm="cam"'
        else:

            def digest(*parts):
                return hashlib.new(
                    self.login.replace("-", ""), ":".join(parts).encode()
                ).hexdigest()

            said = dict(re.findall(r'(\w+)="([^"]*)"', given))
            account, request = digest("admin", "cam", PASSWORD), digest(method, said.get("uri", ""))
            right = said.get("response") == digest(account, nonce, request)
            offer = f'Digest realm="cam", nonce="{nonce}", algorithm={self.login}'
        if right:
            return None
        self.failed_logins += bool(given)
        return self.refusal if given else "401 Unauthorized", f"WWW-Authenticate: {offer}\r\n"


@dataclass(eq=False)
class RtspCamera(_Server):
    """Plays moving_frames() over and over, over TCP."""

    tls: str | None = None
    login: str | None = None
    refusal: str = "401 Unauthorized"
    new_nonces: bool = False  # Each method needs a login of its own.
    hangs_up: bool = False  # After a wrong login.
    sounds: tuple = ()
    slow: tuple = ("", 0)  # A method, and the seconds that its answer takes.
    status: str = "200 OK"  # Of DESCRIBE.
    clock: object = None  # Gives the seconds to add to the timestamp of frame N.
    keyframe_after: int = 0  # Until this frame, it leaves keyframes out.
    limit: int | None = None  # After this many frames, it falls silent.
    session: int = 60  # It falls silent after this many seconds without a request.

    def __post_init__(self):
        self.frames = moving_frames()
        super().__init__("rtsp", self.tls, self.login, self.refusal)

    def description(self):
        tracks = [f"m=audio 0 RTP/AVP 97\n{sound.lines}\n" for sound in self.sounds]
        tracks.append("m=video 0 RTP/AVP 96\na=rtpmap:96 H264/90000\n")
        head = "v=0\no=- 0 0 IN IP4 127.0.0.1\ns=-\nt=0 0\na=control:*\n"
        return head + "".join(f"{lines}a=control:{index}\n" for index, lines in enumerate(tracks))

    def talk(self, peer, requests):
        channels, writing = {}, threading.Lock()

        def send(data):
            with writing:
                peer.sendall(data)

        for method, target, headers in requests:
            status, more, body = "200 OK", f"Session: 7;timeout={self.session}\r\n", ""
            self.asked = time.monotonic()
            refused = self.challenge(method, headers, method if self.new_nonces else "n")
            if refused:
                status, more = refused
            elif method == "OPTIONS":
                more = "Public: DESCRIBE, SETUP, PLAY, GET_PARAMETER, TEARDOWN\r\n"
            elif method == "DESCRIBE":
                status, body = self.status, self.description()
                more = f"Content-Type: application/sdp\r\nContent-Base: {target}/\r\n"
            elif method == "SETUP":
                track = int(target.split("/")[-1])
                status = self.sounds[track].status if track < len(self.sounds) else status
                channels[track] = int(
                    (re.findall(r"interleaved=(\d+)", headers["transport"]) or [0])[0]
                )
                more += f"Transport: {headers['transport']}\r\n"
            self.over.wait(self.slow[1] if method == self.slow[0] else 0)
            more += f"CSeq: {headers['cseq']}\r\nContent-Length: {len(body)}\r\n"
            send(f"RTSP/1.0 {status}\r\n{more}\r\n{body}".encode())
            if refused and self.hangs_up and "authorization" in headers:
                return
            if method == "PLAY" and not refused:
                threading.Thread(target=self.play, args=(send, channels), daemon=True).start()

    def play(self, send, channels):
        numbers = {track: itertools.count() for track in channels}

        def packet(track, kind, stamp, payload):
            number = next(numbers[track]) % 2**16
            head = struct.pack(">BBHII", 128, kind, number, stamp % 2**32, track + 1)
            send(struct.pack(">cBH", b"$", channels[track], 12 + len(payload)) + head + payload)

        start = time.monotonic()
        with contextlib.suppress(OSError):
            for index in itertools.islice(itertools.count(), self.limit):
                due = start + index / RATE
                if self.over.wait(due - time.monotonic()) or due - self.asked > self.session:
                    return
                stamp = round(
                    90000 * (100 + index / RATE + (self.clock(index) if self.clock else 0))
                )
                units = self.frames[index % 40 if index >= self.keyframe_after else 1 + index % 9]
                for unit in units:
                    packet(len(self.sounds), 96 + 128 * (unit is units[-1]), stamp, unit)
                for track, sound in enumerate(self.sounds):
                    if track in channels and sound.pieces and index % 2 == 0:
                        packet(track, 97, 400 * index, sound.pieces[index // 2 % len(sound.pieces)])


class WebCamera(_Server):
    """`part` lays out one picture of an endless stream. Without it, a request gets one picture."""

    def __init__(self, part=None, kind="image/jpeg", status="200 OK", **options):
        self.part, self.kind, self.status = part, kind, status
        self.pictures = []
        for index in range(10):
            picture(red=red_at(index)).save("one.jpg", quality=95)
            self.pictures.append(Path("one.jpg").read_bytes())
        self.shown = itertools.cycle(self.pictures)
        super().__init__("http", **options)

    def talk(self, peer, requests):
        method, _, headers = next(requests, ("", "", {}))
        status, more = self.challenge(method, headers) or (self.status, "")
        head = f"HTTP/1.1 {status}\r\n{more}Connection: close\r\n"
        if self.part is None or status != "200 OK":
            body = (
                next(self.shown)
                if self.kind == "image/jpeg"
                else b"<html><body>Hello</body></html>"
            )
            head += f"Content-Type: {self.kind}\r\nContent-Length: {len(body)}\r\n\r\n"
            peer.sendall(head.encode() + body)
            return
        peer.sendall(f"{head}Content-Type: multipart/x-mixed-replace; boundary=b\r\n\r\n".encode())
        for jpeg in itertools.cycle(self.pictures):
            before, after = self.part.format(length=len(jpeg)).encode().split(b"JPEG")
            for piece in (before, jpeg, after):
                peer.sendall(piece)
            if self.over.wait(1 / RATE):
                return
