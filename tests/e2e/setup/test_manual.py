"""The manual says what the product does."""

import re
import sys
from pathlib import Path

from support.cli import ROOT, command

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"]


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
