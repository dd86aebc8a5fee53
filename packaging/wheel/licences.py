"""Lists the conda packages that the wheel has files from, with their licences."""

import json
import shutil
from pathlib import Path

from binaries import ENVIRONMENT

HEADING = """# Other people's software in this wheel

Each was built by conda-forge, whose recipe for it (its "feedstock") says where the source is.
Names and paths inside the binaries were changed. The folders here hold the licences' texts.

| Package | Version | Build | Licence |
|---|---|---|---|
"""


def write_licences(taken: set[Path], folder: Path) -> None:
    names = {str(path.resolve().relative_to(ENVIRONMENT.resolve())) for path in taken}
    folder.mkdir(parents=True)
    rows = ""
    for file in sorted((ENVIRONMENT / "conda-meta").glob("*.json")):
        package = json.loads(file.read_text())
        if names.isdisjoint(package["files"]):
            continue
        rows += "| {name} | {version} | {build} | {license} |\n".format(**package)
        unpacked = package.get("extracted_package_dir") or package["link"]["source"]
        if (texts := Path(unpacked, "info/licenses")).is_dir():
            shutil.copytree(texts, folder / package["name"])
    (folder / "README.md").write_text(HEADING + rows)
