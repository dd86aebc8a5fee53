"""Makes binaries that were built in the conda environment run without it, beside any others."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

ENVIRONMENT = Path(sys.prefix)
CXX = "libstdc++.so.6"
FROM_SYSTEM = re.compile(r"ld-linux|lib(c|dl|gcc_s|m|mvec|pthread|resolv|rt|stdc\+\+|util)\.so")
FROM_MAKERS = re.compile("libopenvino|libLiteRt")
MAKERS_FOLDERS = ("openvino/libs", "ai_edge_litert")
# The system's drivers link to these by name, and must get the same copy as we do.
KEEP_NAMES = re.compile(r"lib(vidette|drm|va[-.]|vpl|vulkan|E?GL|X|xcb|wayland|asound)")
# Those of Ubuntu 22.04, which is what manylinux_2_35 promises.
NEWEST_VERSIONS = {"GLIBC": (2, 35), "GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13), "GCC": (12, 0, 0)}

# Paths that were compiled in, and the system's that take their place. The first match wins.
SYSTEM_PATHS = {
    "/ssl/cacert.pem": "/etc/ssl/certs/ca-certificates.crt",
    "/ssl/cert.pem": "/etc/ssl/certs/ca-certificates.crt",
    "/ssl/certs": "/etc/ssl/certs",
    "/lib/dri": f"/usr/lib/{os.uname().machine}-linux-gnu/dri",
    "/share": "/usr/share",
    "/etc": "/etc",
    "": "/nonexistent",
}
# Plugins and settings that are meant for the system's copy of a library would break ours.
PRIVATE_VARIABLES = {
    "libgstreamer-1.0": rb"GST(?=_(PLUGIN_(PATH|SYSTEM_PATH|SCANNER)|REGISTRY)(_1_0)?\0)",
    "libgio-2.0": rb"GIO(?=_(MODULE_DIR|EXTRA_MODULES)\0)",
    "libfontconfig": rb"FON(?=TCONFIG_FILE\0)",
}


def output_of(*command: Path | str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def private_name(name: str) -> str:
    """The loader takes any library of the same name for ours. The length must not change."""
    return name if KEEP_NAMES.match(name) else "vdt" + name.removeprefix("lib")


def place_of(library: str) -> str:
    return f"lib/pulseaudio/{library}" if "pulsecommon" in library else f"lib/{library}"


def libraries_for(binaries: Iterable[Path]) -> set[str]:
    """The names of all that they load from the environment."""
    names: set[str] = set()
    waiting = list(binaries)
    while waiting:
        for name in re.findall(r"NEEDED.*\[(.*)\]", output_of("readelf", "-d", waiting.pop())):
            outside = FROM_SYSTEM.match(name) or FROM_MAKERS.match(name)
            if not (outside or name in names or name.startswith("libvidette")):
                names.add(name)
                waiting.append(ENVIRONMENT / place_of(name))
    return names


def relocate(path: Path, libraries: set[str], lib: Path) -> None:
    """Rewrites strings in place, each by another of its length, so that nothing moves."""
    output_of("strip", "--strip-unneeded", path)
    data = path.read_bytes()
    for name in {*libraries, CXX}:
        data = data.replace(f"{name}\0".encode(), f"{private_name(name)}\0".encode())
    for ours, theirs in SYSTEM_PATHS.items():
        old = bytes(ENVIRONMENT) + ours.encode()
        if len(theirs) > len(old):
            sys.exit(f"the path {ENVIRONMENT} is too short. Set VIDETTE_CACHE to a longer one.")
        data = data.replace(old, theirs.encode().rjust(len(old), b"/"))
    for name, variables in PRIVATE_VARIABLES.items():
        if path.name.startswith(private_name(name + ".")):
            data = re.sub(variables, b"VDT", data)
            data = re.sub(rb"registry(?=\.\w+\.bin\0)", b"vidette_", data)
    path.write_bytes(data)
    folders = [lib, *(lib.parents[1] / folder for folder in MAKERS_FOLDERS)]
    search = ":".join(f"$ORIGIN/{os.path.relpath(folder, path.parent)}" for folder in folders)
    output_of("patchelf", "--force-rpath", "--set-rpath", search, path)


def versioned_imports(path: Path) -> list[tuple[str, str]]:
    return re.findall(r"(\S+)@(\S+)", output_of("nm", "--dynamic", "--undefined-only", path))


def check_versions(path: Path, supplied: set[str]) -> None:
    for symbol, version in versioned_imports(path):
        family, _, number = version.rpartition("_")
        if family not in NEWEST_VERSIONS or symbol in supplied:
            continue
        if tuple(map(int, number.split("."))) > NEWEST_VERSIONS[family]:
            sys.exit(f"{path} needs {symbol} of {version}, which older systems lack")
