"""A folder of src includes only those before it."""

import re
from collections import defaultdict

from support.cli import ROOT

ORDER = """
    util core preprocess decoders/common decoders/families decoders/external backends model
    analytics draw monitor media job outputs
    gst/gl gst/libav gst/support gst/meta gst/base gst/encoding gst/live gst/source gst/inference
    gst/split gst/muxing gst/python gst/elements gst
    rtsp pipeline recording tools
""".split()  # noqa: SIM905


def rank(path):
    return ORDER.index(max((name for name in ORDER if path.startswith(name + "/")), key=len))


def includes(folder):
    for path in sorted((ROOT / folder).rglob("*.[ch]pp")):
        for name in re.findall(r'^#include ["<](.*)[">]', path.read_text(), re.M):
            yield str(path.relative_to(ROOT / folder)), name


def is_ours(name):
    return (ROOT / "src" / name).is_file()


def test_no_folder_includes_a_later_one():
    pairs = [(path, name) for path, name in includes("src") if is_ours(name)]
    assert len(pairs) > 1000
    assert [(path, name) for path, name in pairs if rank(name) > rank(path)] == []


def test_only_gst_and_what_follows_knows_gstreamer():
    """Its FFT is a library apart."""
    theirs = r"gst/(?!fft/).*\.h$|vidette/gst"
    knowing = {path for path, name in includes("src") if re.match(theirs, name)}
    assert [path for path in knowing if rank(path) < ORDER.index("gst/gl")] == []


def test_programs_use_public_headers_and_the_option_table():
    for folder in ("apps", "python", "examples"):
        assert {name for _, name in includes(folder) if is_ours(name)} <= {"job/options.hpp"}


def test_no_two_types_share_a_name():
    """The linker would silently give one of them the other's inline functions."""
    places = defaultdict(list)
    for path in sorted([*(ROOT / "src").rglob("*.[ch]pp"), *(ROOT / "include").rglob("*.hpp")]):
        text = re.sub(
            r"^namespace \{$.*?^\}  // namespace$", "", path.read_text(), flags=re.S | re.M
        )
        scope = re.findall(r"^namespace (\S+) \{", text, re.M)[:1]
        for name in re.findall(
            r"^(?:struct|class) (?:VIDETTE_API )?(\w+)(?: final)? [:{]", text, re.M
        ):
            places[(*scope, name)].append(path.name)
    assert len(places) > 300
    assert {name: files for name, files in places.items() if len(files) > 1} == {}
