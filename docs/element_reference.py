"""Prints element-reference.md from the plugin. A test checks that the page is up to date."""

from collections.abc import Iterator
from typing import Any

import gi

gi.require_version("Gst", "1.0")  # type: ignore[attr-defined]
from gi.repository import GObject, Gst  # noqa: E402

START = """# Element reference

[Elements](elements.md) says how they work together. This page is made from the plugin:
`scripts/env python docs/element_reference.py >docs/element-reference.md`.
"""
HEADER = "| Property | Takes | Default | Meaning |\n|---|---|---|---|"


def describe(element: Any, spec: Any) -> str:
    value = element.get_property(spec.name)
    if isinstance(value, GObject.GEnum):
        kind = ", ".join(f"`{choice.value_nick}`" for choice in type(value))
        value = value.value_nick
    else:
        kinds = {"gchararray": "text", "gboolean": "flag", "GstFraction": "fraction"}
        kind = kinds.get(spec.value_type.name, "number")
        value = f"{value:g}" if isinstance(value, float) else value
    usual = "" if value in (None, "") else f"`{str(value).lower() if kind == 'flag' else value}`"
    if not spec.flags & GObject.ParamFlags.WRITABLE:
        usual = "Read only"
    meaning = spec.blurb.split("\n")[0].replace("|", "\\|")
    return f"| `{spec.name}` | {kind} | {usual} | {meaning} |"


def sections() -> Iterator[str]:
    of_infer: list[str] = []
    factories = Gst.Registry.get().get_feature_list_by_plugin("vidette")
    for factory in sorted(factories, key=lambda own: (own.name != "vdtinfer", own.name)):
        element = Gst.ElementFactory.make(factory.name)
        pads = sorted(f"`{pad.name_template}`" for pad in factory.get_static_pad_templates())
        specs = (
            spec for spec in element.list_properties() if spec.owner_type.name.startswith("Vdt")
        )
        rows = [describe(element, spec) for spec in sorted(specs, key=lambda spec: spec.name)]
        text = (
            f"## {factory.name}\n\n{factory.get_metadata('description')}. Pads: {', '.join(pads)}."
        )
        if signals := sorted(GObject.signal_list_names(element.__gtype__)):
            text += " Signals: " + ", ".join(f"`{name}`" for name in signals) + "."
        if factory.name == "vdtinfer":
            of_infer = rows
        elif shared := [row for row in rows if row in of_infer]:
            text += " As in `vdtinfer`: " + ", ".join(row.split()[1] for row in shared) + "."
            rows = [row for row in rows if row not in shared]
        yield "\n".join([text, "", HEADER, *rows]) if rows else text


if __name__ == "__main__":
    Gst.init(None)
    print(START, "\n\n".join(sections()), sep="\n")
