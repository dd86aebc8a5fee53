"""Installs PyTorch and the other export tools into an environment of their own.

PyTorch comes from conda-forge, because pip's default build brings several GB of CUDA with it.
"""

import asyncio
import fcntl
import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
FROM_CONDA = ["python=3.12", "pip", "pytorch >=2.6,<3 cpu_generic*", "torchvision * cpu*"]
INSTALLER = "py-rattler==0.30.*"


def say(text: str) -> None:
    print(f"installing the export tools (once): {text}", file=sys.stderr, flush=True)


def pip_install(python: Path | str, *arguments: Path | str) -> None:
    quiet = ["--quiet", "--disable-pip-version-check", "--root-user-action=ignore"]
    command = [python, "-I", "-m", "pip", "install", "--no-compile", *quiet, *arguments]
    if subprocess.run(command, stdout=sys.stderr).returncode != 0:
        sys.exit("could not install the export tools: see pip's messages above")


async def install_pytorch(rattler: Any, folder: Path, downloads: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    gateway = rattler.Gateway(downloads)
    records = await rattler.solve(["conda-forge"], FROM_CONDA, gateway, virtual_packages=machine)
    say(f"step 2 of 3, PyTorch for the CPU, {sum(own.size for own in records) / 1e6:.0f} MB")
    await rattler.install(records, folder, cache_dir=downloads)


def install(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        say(f"step 1 of 3, choosing packages for {folder}")
        pip_install(sys.executable, "--target", scratch, INSTALLER)
        sys.path.insert(0, scratch)
        import rattler

        try:
            asyncio.run(install_pytorch(rattler, folder, Path(scratch, "downloads")))
        except Exception as error:  # Its errors have no common base.
            sys.exit(
                f"could not install PyTorch from conda-forge: {error}. Or set "
                f"VIDETTE_EXPORT_PYTHON to a Python that has the packages in {REQUIREMENTS}"
            )
    say("step 3 of 3, Transformers, timm and ONNX")
    pip_install(folder / "bin/python", "--requirement", REQUIREMENTS)


def tools_python(cache: Path, with_ultralytics: bool) -> str:
    digest = hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()
    folder = cache.absolute() / "export-tools" / digest[:12]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".base").exists():
            install(folder)
            (folder / ".base").touch()
        if with_ultralytics and not (folder / ".ultralytics").exists():
            say("Ultralytics")
            pip_install(folder / "bin/python", "ultralytics>=8.3,<9")
            (folder / ".ultralytics").touch()
    return str(folder / "bin/python")
