"""The manual says what the product does."""

import re
import sys
from pathlib import Path

import pytest
from support.cli import ROOT, command, only_box
from support.media import first_frame, frame_times, moving, red_at
from support.pipelines import Gst, published

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), ROOT / "examples/README.md"]
SYSTEMS = sorted(ROOT.glob("docs/porting/*.md"))


def test_what_is_made_from_the_option_table_is_up_to_date():
    command(sys.executable, ROOT / "docs/option_files.py", "made")
    made = [path for path in Path("made").rglob("*") if path.is_file()]
    assert len(made) == 3
    for path in made:
        assert path.read_text() == (ROOT / path.relative_to("made")).read_text()


def test_the_element_reference_is_the_plugins():
    made = command(sys.executable, ROOT / "docs/element_reference.py").stdout
    assert made == (ROOT / "docs/element-reference.md").read_text()


def test_every_link_leads_somewhere():
    for page in PAGES:
        prose = re.sub("```.*?```", "", page.read_text(), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if anchor:
                titles = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", own).replace(" ", "-") for own in titles
                ], page


def quoted(text):
    return re.findall("`([^`]+)`", text)


def replacements(page):
    """What the middle column of each table of properties names, with the elements that head it."""
    for table in re.findall(r"^\|.*\| Notes \|\n(?:\|.*\n)+", page.read_text(), re.MULTILINE):
        header, _rule, *cells = (row.split(" | ")[1:2] for row in table.splitlines())
        for (cell,) in cells:
            assert cell == "None" or quoted(cell), cell
            for name in quoted(cell):
                yield quoted(header[0]), name


@pytest.mark.parametrize("page", SYSTEMS, ids=lambda page: page.stem)
def test_porting_tables_name_only_what_exists(page):
    models = (ROOT / "docs/models.md").read_text()
    keys = [key.removeprefix("input.") for key in re.findall(r'[`"]([\w.]+)[`"]', models)]
    named = list(replacements(page))
    assert len(named) > 25
    for elements, name in named:
        if name.startswith("input."):
            assert name.removeprefix("input.") in keys
            continue
        for description in [name] if name.startswith("vdt") else [f"{e} {name}" for e in elements]:
            factory, _, setting = description.partition(" ")
            element = Gst.ElementFactory.make(factory)
            assert not setting or element.find_property(setting.split("=")[0]), description
            if "=" in setting:
                Gst.parse_launch(description)  # It raises for a value that is not taken.
        assert elements or name.startswith("vdt"), name


def test_porting_pages_name_only_elements_that_exist():
    text = "".join(page.read_text() for page in [ROOT / "docs/porting.md", *SYSTEMS])
    names = set(re.findall(r"\bvdt[a-z]+", text))
    assert len(names) > 15
    assert [name for name in names if not Gst.ElementFactory.find(name)] == []


@pytest.mark.parametrize("page", SYSTEMS, ids=lambda page: page.stem)
def test_ported_pipelines_run(page, finder):
    """A finder of red, which is laid out as YOLOv8 is, stands in for each model."""
    (text,) = re.findall("```sh\n(.*?)```", page.read_text(), re.DOTALL)
    text = re.sub(r"model=\S+", f'model="{finder}"', text).replace("tinyyolov2", "yolov8")
    Path("names.txt").write_text("red\ngreen\nblue\n")
    Path("info.json").write_text('{"task_type": "detection", "adapter": "yolov8"}')
    command("bash", "-c", text.replace("street.mp4", moving("street.mkv")))

    assert len(frame_times("out.mp4")) == 20
    x, y, _width, height = red_at(0)
    edges = [
        first_frame(name)[y + height // 2, x - 2 : x + 2] for name in ("street.mkv", "out.mp4")
    ]
    assert abs(edges[0] - edges[1]).max() > 20, "no box is drawn"
    if "vdtpublish" in text:
        only_box(published()[0], red_at(0), 1)
