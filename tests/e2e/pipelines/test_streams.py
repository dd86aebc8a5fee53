"""Many streams through one model: vdtstreammux and vdtstreamdemux."""

from pathlib import Path

from support import tiny_models
from support.cli import only_box
from support.media import moving, red_at
from support.pipelines import PUBLISH, Gst, launch, pipeline_of, play, published
from support.processes import wait_until

RGB = "video/x-raw,format=RGB,width=64,height=64,framerate=30/1"


def core(model):
    return (
        f'vdtstreammux name=mux ! vdtinfer model="{model}" batch-size=4 overload=wait ! '
        "vdtstreamdemux name=demux"
    )


def out(index):
    return f"demux.src_{index} ! queue ! {PUBLISH.replace('out', str(index))}"


def test_streams_of_other_sizes_rates_and_lengths_keep_to_themselves(finder):
    streams = {0: (20, (320, 200), 25), 1: (3, (640, 360), 10), 7: (35, (256, 320), 60)}
    ends = [
        f"vdtsource location={moving(f'{i}.mkv', *form)} ! mux.sink_{i} {out(i)}"
        for i, form in streams.items()
    ]
    launch(" ".join([core(finder), *ends]))
    for index, (count, size, rate) in streams.items():
        records = published(f"{index}.jsonl")
        assert [(r["source"], r["sequence"], r["width"], r["height"]) for r in records] == [
            (f"{index}.mkv", i, *size) for i in range(count)
        ]
        for i, record in enumerate(records):
            only_box(record, red_at(i), 0.01)
            assert abs(record["pts_ns"] - i * 1e9 / rate) < 1e6


def test_256_streams_and_no_more():
    model = tiny_models.finder("small.onnx", (32, 32))
    ends = [
        f"videotestsrc num-buffers=2 pattern=red ! {RGB} ! mux.sink_{i} {out(i)}"
        for i in range(256)
    ]
    with pipeline_of(" ".join([core(model), *ends])) as pipeline:
        assert pipeline.get_by_name("mux").request_pad_simple("sink_%u") is None
        assert play(pipeline) is None
    for index in range(256):
        assert [len(record["objects"]) for record in published(f"{index}.jsonl")] == [1, 1]


def test_streams_come_and_go_beside_one_that_is_stalled(source, finder):
    stalled = (
        f"appsrc is-live=true format=time caps={RGB} ! mux.sink_0 demux.src_0 ! "
        "fakesink async=false"
    )
    with pipeline_of(f"{core(finder)} {stalled}") as pipeline:
        mux, demux = pipeline.get_by_name("mux"), pipeline.get_by_name("demux")
        pipeline.set_state(Gst.State.PLAYING)
        for feed in (source, f"videotestsrc is-live=true pattern=green ! {RGB}", source):
            head = Gst.parse_bin_from_description(f"{feed} ! queue", True)
            tail = Gst.parse_bin_from_description(f"queue ! {PUBLISH} async=false", True)
            ended = []
            tail.get_static_pad("sink").add_probe(
                Gst.PadProbeType.EVENT_DOWNSTREAM, note_end, ended
            )
            pads = mux.request_pad_simple("sink_1"), demux.request_pad_simple("src_1")
            pipeline.add(head)
            pipeline.add(tail)
            head.get_static_pad("src").link(pads[0])
            pads[1].link(tail.get_static_pad("sink"))
            tail.sync_state_with_parent()
            head.sync_state_with_parent()
            wait_until(lambda: len(Path("out.jsonl").read_text().splitlines()) >= 20)

            head.set_state(Gst.State.NULL)
            mux.release_request_pad(pads[0])
            wait_until(lambda ended=ended: ended)
            demux.release_request_pad(pads[1])
            tail.set_state(Gst.State.NULL)
            pipeline.remove(head)
            pipeline.remove(tail)
            records = published()
            assert [record["sequence"] for record in records] == list(range(len(records)))
            assert {r["objects"][0]["label"] for r in records} == {
                "red" if feed == source else "green"
            }
        assert pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR) is None


def note_end(_pad, info, ended):
    if info.get_event().type == Gst.EventType.EOS:
        ended.append(True)
    return Gst.PadProbeReturn.OK
