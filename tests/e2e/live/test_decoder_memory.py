"""Decoders that give frames in a device's memory, and frames with padded rows."""

import pytest
from support.cameras import Camera
from support.cli import only_box
from support.media import ffmpeg
from support.pipelines import Gst, pipeline_of
from support.processes import Run, wait_until
from support.quirky_cameras import RtspCamera

GL = "video/x-raw(memory:GLMemory)"


def decoder_class(name, output):
    class StandIn(Gst.Bin):
        """Decodes in software, and keeps what it is offered when its input's format is known."""

        __gtype_name__ = name
        __gstmetadata__ = (name, "Codec/Decoder/Video/Hardware", "A stand-in", "Vidette")
        __gsttemplates__ = tuple(
            Gst.PadTemplate.new(pad, direction, Gst.PadPresence.ALWAYS, Gst.Caps.from_string(caps))
            for pad, direction, caps in (
                ("sink", Gst.PadDirection.SINK, "video/x-h264"),
                ("src", Gst.PadDirection.SRC, output),
            )
        )
        offers = None

        def __init__(self):
            super().__init__()
            inner = Gst.ElementFactory.make("avdec_h264")
            self.add(inner)
            for pad in ("sink", "src"):
                target, kind = inner.get_static_pad(pad), self.get_pad_template(pad)
                self.add_pad(Gst.GhostPad.new_from_template(pad, target, kind))
            inner.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, self.look)

        def look(self, *_):
            self.offers.append(self.get_static_pad("src").peer_query_caps(None))
            return Gst.PadProbeReturn.OK

    return StandIn


@pytest.fixture
def install(request):
    """Adds a decoder that outranks the others, and gives the list of what it is offered."""
    name = "".join(filter(str.isalnum, request.node.name))

    def add(output):
        decoder = decoder_class(name, output)
        decoder.offers = []
        assert Gst.Element.register(None, name, Gst.Rank.PRIMARY + 11, decoder)
        return decoder.offers

    yield add
    Gst.ElementFactory.find(name).set_rank(Gst.Rank.NONE)


def frames_from(url, rest="identity"):
    sizes = []
    with pipeline_of(
        f"vdtsource location={url} ! {rest} ! fakesink name=end signal-handoffs=true"
    ) as pipeline:
        end = pipeline.get_by_name("end")
        end.connect("handoff", lambda _, buffer, __: sizes.append(buffer.get_size()))
        pipeline.set_state(Gst.State.PLAYING)
        wait_until(lambda: len(sizes) > 5)
    return sizes


def test_a_decoder_with_only_its_own_memory_is_passed_over(install):
    offers = install("video/x-raw(memory:NVMM)")
    frames_from(RtspCamera().url)
    assert offers == []


@pytest.mark.parametrize(
    ("taken", "asked"),
    [("video/x-raw(ANY)", False), (f"video/x-raw;{GL}", False), (f"{GL};video/x-raw", True)],
    ids=["any", "system-first", "gl-first"],
)
def test_gpu_memory_is_offered_only_if_it_is_preferred(install, taken, asked):
    offers = install(f"{GL};video/x-raw")
    frames_from(RtspCamera().url, f'capsfilter caps="{taken}"')
    assert {offer.can_intersect(Gst.Caps.from_string(GL)) for offer in offers} == {asked}


def test_padding_is_taken_out_for_what_cannot_read_it():
    assert set(frames_from(RtspCamera().url)) == {320 * 200 * 3 // 2}


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_a_camera_goes_on_in_software_after_hardware_fails_its_trial(software_gpu, model, codec):
    """Skipping still scenes makes FFmpeg the decoder, whatever devices there are."""
    scene = "color=gray:1280x720:rate=10,drawbox=400:200:320:240:red:fill"
    ffmpeg("-f", "lavfi", "-i", scene, "-t", 3, "-g", 10, "-c:v", codec, "large.mp4")
    job = Run(Camera().play("large.mp4").url, *model, "--skip-still", "-v")
    job.await_frames(15)
    job.finish()
    assert "skipped a decoder: " in job.messages()
    times = [record["pts_ns"] for record in job.frames()]
    assert times == sorted(set(times))
    only_box(job.frames()[-1], [400, 200, 320, 240], 12)
