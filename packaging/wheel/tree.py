"""Lays out the wheel's contents: an installation of Vidette, and all that it loads.

Usage: tree.py BUILD TOOLS, under scripts/env. TOOLS is the prefix of this folder's environment.
"""

import re
import shlex
import shutil
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import binaries
import nanobind
from binaries import CXX, ENVIRONMENT, output_of, place_of, private_name
from licences import write_licences

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PACKAGES = "share/vidette/python"
PLUGINS = """
    adaptivedemux2 alaw alsa app asf audioconvert audiomixer audioparsers audiorate audioresample
    audiotestsrc autodetect avi bayer codectimestamper compositor coreelements deinterlace flv gio
    hls icydemux id3demux imagefreeze isomp4 jpeg jpegformat libav matroska mpegpsdemux mpegtsdemux
    mpegtsmux mulaw multifile multipart nvcodec ogg opengl opus opusparse pango pbtypes playback png
    pulseaudio rawparse rtmp2 rtp rtpmanager rtponvif rtsp sdpelem soup tcp tensordecoders
    typefindfunctions udp video4linux2 videobox videoconvertscale videocrop videofilter
    videoparsersbad videorate videotestsrc volume vorbis vpx wavenc wavparse x264 ximagesink
""".split()  # noqa: SIM905
SAME_PLACE = (
    *(f"lib/gstreamer-1.0/libgst{name}.so" for name in PLUGINS),
    "bin/gst-inspect-1.0",
    "bin/gst-launch-1.0",
    "lib/gio/modules/libgioopenssl.so",
    "libexec/gstreamer-1.0/gst-plugin-scanner",
)
OPENED_BY_NAME = ("libsoup-3.0.so.0", "libvulkan.so.1")
OTHER_PLACE = {
    "bin/mediamtx": "libexec/vidette/mediamtx",
    "fonts/DejaVuSans.ttf": "share/fonts/DejaVuSans.ttf",
}


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    target.chmod(target.stat().st_mode | 0o200)


def install_vidette(build: Path, prefix: Path) -> None:
    output_of("cmake", "--install", build, "--prefix", prefix)
    lib = prefix / "lib"
    # A wheel holds no links.
    library = lib / (lib / "libvidette.so").readlink()
    library.resolve().replace(library)
    (lib / "libvidette.so").unlink()
    (lib / "libvidette.so").write_text(f"INPUT({library.name})\n")
    # PyGObject works with the system's GStreamer only, and the clip is not ours to distribute.
    shutil.rmtree(lib / "girepository-1.0")
    shutil.rmtree(prefix / PACKAGES / "gi")
    for file in (*prefix.glob(f"{PACKAGES}/vidette/_native*.so"), *prefix.rglob("bikes.mp4")):
        file.unlink()
    (prefix.parent / "vidette.pth").write_text(f"{prefix.name}/{PACKAGES}\n")


def compile_python_modules(prefix: Path, tools: Path, scratch: Path) -> None:
    """Python 3.11 takes the one with its name. Later ones share the stable ABI."""
    theirs = Path(nanobind.source_dir())
    sources = sorted(ROOT.glob("python/native/*.cpp"))
    (scratch / "native.cpp").write_text("".join(f'#include "{file}"\n' for file in sources))
    folders = (ROOT / "src", ROOT / "include", ENVIRONMENT / "include", nanobind.include_dir())
    flags = [f"-I{folder}" for folder in (*folders, theirs.parent / "ext/robin_map/include")]
    flags += ["-std=c++20", "-O1", "-DNDEBUG", "-w", "-shared", "-fPIC", "-fvisibility=hidden"]
    flags += ["-fno-strict-aliasing", f"{scratch}/native.cpp", f"{theirs}/nb_combined.cpp"]
    flags += [f"-L{prefix}/lib", "-lvidette"]
    for_311 = sysconfig.get_config_var("SOABI").replace("312", "311")
    variants = {
        for_311: [f"-I{tools}/include/python3.11"],
        "abi3": [f"-I{sysconfig.get_path('include')}", "-DPy_LIMITED_API=0x030C0000"],
    }

    def compile_for(abi: str) -> None:
        target = prefix / PACKAGES / f"vidette/_native.{abi}.so"
        output_of("g++", *variants[abi], *flags, "-o", target)

    with ThreadPoolExecutor() as pool:
        list(pool.map(compile_for, variants))


def compile_newer_cxx(lib: Path, users: list[Path], scratch: Path) -> set[str]:
    """It stands in for the C++ library, so it has every version. Gives the symbols that it adds."""
    imports = {pair for user in users for pair in binaries.versioned_imports(user)}
    unversioned = scratch / "newer_cxx.o"
    output_of("g++", "-std=c++20", "-O2", "-fPIC", "-c", HERE / "newer_cxx.cpp", "-o", unversioned)
    defined = set(output_of("nm", "--defined-only", "--just-symbols", unversioned).split())
    script = ""
    for version in sorted({own for _, own in imports if re.match("GLIBCXX_|CXXABI_", own)}):
        symbols = "".join(
            f"{name}; " for name, own in imports if own == version and name in defined
        )
        script += f"{version} {{ {symbols}}};\n"
    (scratch / "versions").write_text(script)
    target = lib / private_name(CXX)
    flags = (f"-Wl,-soname,{target.name}", f"-Wl,--version-script,{scratch / 'versions'}")
    output_of("g++", "-shared", unversioned, *flags, "-o", target)
    output_of("patchelf", "--remove-rpath", target)
    return defined


def compile_paths(lib: Path) -> None:
    target = lib / "vdtpaths.so"
    output_of(
        "g++", "-xc", "-O2", "-shared", "-fPIC", "-nostdlib++", HERE / "paths.c", "-o", target
    )
    output_of("patchelf", "--remove-rpath", target)
    for user in ("libgio-2.0.so.0", "libfontconfig.so.1"):
        output_of("patchelf", "--add-needed", target.name, lib / private_name(user))
    copy(HERE / "fonts.conf", lib.parent / "share/fonts/fonts.conf")


def add_gstreamer_sdk(prefix: Path, libraries: set[str]) -> None:
    """A program with its own pipelines must be built against the GStreamer that Vidette uses."""
    for folder in ("include/gstreamer-1.0", "include/glib-2.0", "lib/glib-2.0/include"):
        shutil.copytree(ENVIRONMENT / folder, prefix / folder)
    files = {"-l" + name[3:].partition(".so")[0]: name for name in libraries}
    for package in sorted(file.stem for file in ENVIRONMENT.glob("lib/pkgconfig/gstreamer-*.pc")):
        name = "gstreamer" if package == "gstreamer-1.0" else "gst" + package.split("-")[1]
        if f"-l{name}-1.0" not in files:
            continue
        linked = shlex.split(output_of("pkg-config", "--libs-only-l", package))
        flags = [flag for flag in linked if flag in files]
        for flag in flags:
            (prefix / f"lib/lib{flag[2:]}.so").write_text(f"INPUT({private_name(files[flag])})\n")
        (prefix / f"lib/pkgconfig/{package}.pc").write_text(
            "libdir=${pcfiledir}/..\n\n"
            f"Name: {package}\nDescription: The copy in Vidette's wheel\n"
            f"Version: {output_of('pkg-config', '--modversion', package)}"
            "Cflags: -I${libdir}/../include/gstreamer-1.0 -I${libdir}/../include/glib-2.0"
            " -I${libdir}/glib-2.0/include -pthread\n"
            f"Libs: -L${{libdir}} -Wl,-rpath,${{libdir}} {' '.join(flags)}\n"
        )


def main(build: Path, tools: Path) -> None:
    scratch = build / "wheel"
    shutil.rmtree(scratch, ignore_errors=True)
    prefix = scratch / "tree/vidette_prefix"
    lib = prefix / "lib"
    install_vidette(build / "release", prefix)
    compile_python_modules(prefix, tools, scratch)

    def binaries_so_far() -> list[Path]:
        return [path for path in prefix.rglob("*") if path.is_file() and binaries.is_binary(path)]

    taken = {name: name for name in SAME_PLACE}
    roots = [ENVIRONMENT / name for name in (*taken, *map(place_of, OPENED_BY_NAME))]
    libraries = binaries.libraries_for(binaries_so_far() + roots) | set(OPENED_BY_NAME)
    taken |= {place_of(name): f"lib/{private_name(name)}" for name in libraries}
    for source, target in taken.items():
        copy(ENVIRONMENT / source, prefix / target)

    linked = binaries_so_far()
    supplied = compile_newer_cxx(lib, linked, scratch)
    for path in linked:
        binaries.check_versions(path, supplied)
        binaries.relocate(path, libraries, lib)
    compile_paths(lib)
    for source, target in OTHER_PLACE.items():
        copy(ENVIRONMENT / source, prefix / target)
    add_gstreamer_sdk(prefix, libraries)
    sources = {ENVIRONMENT / name for name in taken | OTHER_PLACE}
    write_licences(sources, prefix / "share/vidette/licences")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
