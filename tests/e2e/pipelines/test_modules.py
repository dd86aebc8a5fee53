"""Loadable decoders: the example, built as a user does, and ones that misbehave."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from support.cli import (
    BUILD,
    ROOT,
    VIDETTE,
    command,
    only_box,
    parse_records,
    refusal,
    run,
    unavailable,
    vidette,
)
from support.media import RED, clip, picture
from support.pipelines import launch, records_of, split
from support.processes import Process

NAME = "libml-postprocess-best-box.so"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    command("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def build_example(prefix, folder, *options, **environment):
    shutil.copytree(ROOT / "examples/module", folder / "source")
    settings = {"env": {**os.environ, "CXXFLAGS": "-Wall -Wextra -Werror", **environment}}
    command(
        "cmake",
        "-GNinja",
        "-S",
        folder / "source",
        "-B",
        folder,
        f"-DCMAKE_PREFIX_PATH={prefix}",
        *options,
        **settings,
    )
    command("cmake", "--build", folder, **settings)
    return folder / NAME


@pytest.fixture(scope="module")
def modules(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("modules")
    build_example(prefix, folder)
    flags = ("-std=c++17", "-shared", "-fPIC", f"-I{prefix}/include", "-o")
    command(
        "g++",
        ROOT / "tests/support/faulty_module.cpp",
        *flags,
        folder / "libml-postprocess-faulty.so",
    )
    command("g++", "-xc++", "/dev/null", *flags, folder / "libml-postprocess-hollow.so")
    (folder / "libml-postprocess-text.so").write_text("no library")
    return folder


@pytest.fixture(autouse=True)
def _inputs(modules, monkeypatch, _in_own_folder):
    monkeypatch.setenv("VIDETTE_MODULE_PATH", f"/nowhere:{modules}")
    picture().save("in.png")
    Path("labels.json").write_text('[{"id": 0, "label": "brick", "color": "0x112233FF"}]')


def test_a_module_works_in_the_chain_the_element_and_the_command(finder):
    properties = "module=best-box labels=labels.json"
    (record,) = run("in.png", finder, "--module", "best-box", "--labels", "labels.json")
    only_box(record, RED, 0.01)
    (found,) = record["objects"]
    assert (found["label"], found["confidence"], found["extra"]) == ("brick", 0.9, {"anchor": 0})
    assert found["color"] == "0x112233FF"
    for elements in (split(finder, post=properties), f'vdtinfer model="{finder}" {properties}'):
        assert records_of(f"vdtsource location=in.png ! {elements}")[0]["objects"] == [found]


def test_its_settings_reach_it(finder):
    Path("settings.json").write_text('{"confidence": 95}')
    for settings in ("settings.json", '{"confidence": 95}'):
        (record,) = run(
            "in.png",
            finder,
            "--module",
            "best-box",
            "--labels",
            "labels.json",
            "--settings",
            settings,
        )
        assert record["objects"] == []


def test_inspecting_lists_a_module_that_was_installed_a_moment_ago(modules, monkeypatch):
    monkeypatch.setenv("VIDETTE_MODULE_PATH", ".")
    assert "best-box" not in command("gst-inspect-1.0", "vdtpostprocess").stdout
    shutil.copy(modules / NAME, ".")
    shutil.copy(modules / "libml-postprocess-text.so", ".")
    listing = command("gst-inspect-1.0", "vdtpostprocess").stdout
    assert "best-box (object-detection): float32 [1,5..1004,1..42840]" in listing
    assert "text is unusable" in listing
    assert "yolov8-seg" in listing


def test_an_installation_finds_the_modules_in_its_own_folder(prefix, modules, finder, monkeypatch):
    command("cmake", "--install", modules, "--prefix", prefix)
    monkeypatch.delenv("VIDETTE_MODULE_PATH")
    done = command(
        prefix / "bin/vidette",
        "run",
        "in.png",
        "--model",
        finder,
        "--module",
        "best-box",
        "--labels",
        "labels.json",
        "--json",
        "-",
    )
    assert '"brick"' in done.stdout


@pytest.mark.parametrize(
    ("module", "fault", "words"),
    [
        ("text", "", "is not a loadable module"),
        ("hollow", "", "NewModule"),
        ("faulty", "null", "failed in NewModule"),
        ("faulty", "caps-cut", "not JSON"),
        ("faulty", "caps-type", "juggling"),
        ("faulty", "caps-shape", "[1,84,3]"),
        ("faulty", "configure", "needs 9 anchors"),
        ("faulty", "throw", "out of ideas"),
        ("faulty", "throw-int", "other than a std::exception"),
        ("faulty", "false", "failed in Process"),
        ("faulty", "lie", "that its caps state"),
    ],
)
def test_a_bad_module_gives_an_error_that_names_it(finder, monkeypatch, module, fault, words):
    monkeypatch.setenv("FAULT", fault)
    error = refusal("run", "in.png", "--model", finder, "--module", module)
    assert words in error
    assert module in error


def test_wild_results_are_tamed_and_the_log_is_gstreamers(finder, monkeypatch):
    (record,) = run("in.png", finder, "--module", "faulty")
    only_box(record, (0, 0, 320, 200), 0)
    assert record["objects"][0]["confidence"] == 1
    monkeypatch.setenv("GST_DEBUG", "vdtmodule:1")
    done = launch(f"vdtsource location=in.png ! {split(finder, post='module=faulty')} ! fakesink")
    assert "needs 9 anchors" in done.stderr


def test_the_example_cross_compiles(prefix, tmp_path):
    if not shutil.which("aarch64-linux-gnu-g++"):
        unavailable("aarch64-linux-gnu-g++ is not installed")
    library = build_example(
        prefix, tmp_path, f"--toolchain={ROOT}/examples/module/aarch64.cmake", LDFLAGS=""
    )
    aarch64 = 183
    assert int.from_bytes(library.read_bytes()[18:20], "little") == aarch64


def test_sigterm_ends_a_run_whose_model_hangs_with_its_files_whole(finder, monkeypatch):
    monkeypatch.setenv("FAULT", "hang")
    flags = ("--module", "faulty", "--workers", 1, "--json", "out.jsonl")
    running = Process(VIDETTE, "run", clip("in.mp4"), "--model", finder, *flags).start()
    try:
        running.until(lambda: "may have hung" in running.messages())
        assert running.stop(signal.SIGTERM) == 1
    finally:
        running.kill()
    assert "hangs: it has not answered" in running.messages()
    assert "shutdown timed out" not in running.messages()
    assert parse_records(Path("out.jsonl").read_text())


def test_the_models_own_labels_and_the_threshold_reach_it(finder):
    (found,) = run("in.png", finder, "--module", "best-box")[0]["objects"]
    assert (found["label"], found["class_id"]) == ("red", 0)
    strict = ("--module", "best-box", "--settings", '{"confidence": 95}')
    assert run("in.png", finder, *strict, "--confidence", 0.8)[0]["objects"] == [found]


def test_what_it_prints_stays_out_of_the_records(finder, monkeypatch):
    monkeypatch.setenv("FAULT", "chatter")
    done = vidette("run", "in.png", "--model", finder, "--module", "faulty", "--json", "-")
    assert len(parse_records(done.stdout)) == 1
    assert "from printf\nfrom cout\n" in done.stderr
