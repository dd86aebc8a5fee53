"""Fills the wheel that pip builds with what `scripts/package tree` lays out."""

import os
import platform
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Hook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise ValueError("there is no editable install: use `scripts/env python` in a checkout")
        # pip isolates its build with PYTHONPATH, which would hide the toolchain's own packages.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run([Path(self.root, "scripts/package"), "tree"], env=environment, check=True)
        for path in Path(self.root, "build/wheel/tree").iterdir():
            build_data["force_include"][str(path)] = path.name
        build_data["tag"] = f"cp311-abi3-manylinux_2_35_{platform.machine()}"
        build_data["pure_python"] = False
