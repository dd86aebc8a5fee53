"""Properties that change while playing."""

import pytest
from support.media import moving
from support.pipelines import PUBLISH, Gst, pipeline_of, published, split
from support.processes import events


def played(description, changes):
    """`changes` has the properties that the element 'it' gets before each of some frames."""
    warnings = []
    with pipeline_of(
        f"vdtsource location={moving('in.mkv', 30)} ! {description} ! {PUBLISH}"
    ) as pipeline:
        element = pipeline.get_by_name("it")
        frames = iter(range(30))

        def change(*_):
            for name, value in changes.get(next(frames), {}).items():
                element.set_property(name, value)
            return Gst.PadProbeReturn.OK

        element.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, change)
        pipeline.set_state(Gst.State.PLAYING)
        wanted = Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.WARNING
        while (
            message := pipeline.get_bus().timed_pop_filtered(30 * Gst.SECOND, wanted)
        ).type == Gst.MessageType.WARNING:
            warnings.append(message.parse_warning()[0].message)
        assert message.type == Gst.MessageType.EOS
    return published(), warnings


@pytest.mark.parametrize("kind", ["whole", "split", "filter"])
def test_thresholds_and_classes(finder, kind):
    description = {
        "whole": f'vdtinfer name=it model="{finder}"',
        "split": split(finder).replace("name=post", "name=it") + " ! text/x-raw",
        "filter": f'vdtinfer model="{finder}" ! vdtfilter name=it',
    }[kind]
    changes = {
        5: {"confidence-threshold": 0.95},
        10: {"confidence-threshold": 0.5},
        15: {"classes": "blue"},
        20: {"classes": "red,blue"},
    }
    records, warnings = played(description, changes)
    assert [len(record["objects"]) for record in records] == ([1] * 5 + [0] * 5) * 2 + [1] * 10
    assert warnings == []


def test_a_wrong_value_and_a_fixed_property_warn_and_change_nothing(finder):
    changes = {3: {"classes": "rde"}, 6: {"batch-size": 4}, 9: {"confidence-threshold": 0.3}}
    records, warnings = played(f'vdtinfer name=it model="{finder}"', changes)
    assert all(record["objects"] for record in records)
    assert [text.split(":")[0] for text in warnings] == [
        "classes was not changed",
        "batch-size was not changed",
    ]


def test_a_change_of_lines_and_zones_makes_no_false_events(finder):
    """The rectangle's centre is at 50 + 4 N."""
    wide = "0,0,300,0,300,200,0,200"
    changes = {
        8: {"lines": "gate=60,0,60,200; late=130,0,130,200"},
        12: {"zones": f"yard={wide.replace('300', '310')}"},
        16: {"zones": "yard=1,2,3"},
    }
    zones = f'vdtzones name=it lines="gate=200,0,200,200" zones="yard={wide}"'
    records, warnings = played(f'vdtinfer model="{finder}" ! vdttrack ! {zones}', changes)
    happened = [(e["type"], e["name"]) for e in events(records) if e["type"] != "occupancy"]
    assert happened == [("enter", "yard"), ("crossing", "late")]
    assert len(warnings) == 1
