"""The manual says what the product does."""

import re
import sys

from support.cli import ROOT, command

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"]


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
