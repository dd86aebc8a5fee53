"""Many sources, under the limits that a process has."""

import json
import os
import sys
from pathlib import Path

import pytest
from support.cli import VIDETTE, command
from support.media import moving
from support.processes import Process

TINY = "videotestsrc is-live=1 ! video/x-raw,width=32,height=32,framerate=1/1"
SOURCES = 40  # They take 160 descriptors, and the NVR's over 300.
ALL_SOURCES = f"""
import vidette
seen = set()
for frame in vidette.run("job.json"):
    seen.add(frame.source)
    if len(seen) == {SOURCES}:
        break
"""


@pytest.fixture(autouse=True)
def _job(model):
    job = {"sources": {f"c{i}": TINY for i in range(SOURCES)}, "stages": str(model[1])}
    Path("job.json").write_text(json.dumps({**job, "outputs": {"json": "out.jsonl"}}))
    Path("nvr.json").write_text(json.dumps({**job, "nvr": {"listen": "off", "reserve": "2MiB"}}))


def test_the_soft_limit_on_descriptors_is_raised():
    def sources():
        lines = Path("out.jsonl").read_text().split("\n")[:-1] if Path("out.jsonl").exists() else []
        return {json.loads(line)["source"] for line in lines}

    low = ("prlimit", "--core=0", "--nofile=100:1024")
    job = Process(*low, VIDETTE, "run", "job.json").start()
    job.until(lambda: len(sources()) == SOURCES)
    assert job.stop() == 0
    assert "offline" not in job.messages()
    command(*low, sys.executable, "-c", ALL_SOURCES)


def test_a_hard_limit_that_is_too_low_is_named():
    low = ("prlimit", "--core=0", "--nofile=128:128")
    words = "file descriptors are needed, but the limit is 128 open files"
    assert words in command(*low, VIDETTE, "run", "job.json", status=2).stderr
    assert not Path("out.jsonl").exists()
    assert words in command(*low, VIDETTE, "nvr", "nvr.json", status=2).stderr
    assert words in command(*low, sys.executable, "-c", ALL_SOURCES, status=1).stderr


def test_a_lack_of_threads_is_named(model):
    """Root has no limit on threads, so a stand-in for the C library's call keeps one."""
    Path("few.c").write_text("""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
int pthread_create(pthread_t* id, const pthread_attr_t* how, void* (*run)(void*), void* data) {
  struct stat tasks;
  if (stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink - 2 >= atoi(getenv("MOST")))
    return EAGAIN;
  return ((__typeof__(&pthread_create))dlsym(RTLD_NEXT, __func__))(id, how, run, data);
}""")
    command("gcc", "-shared", "-fPIC", "few.c", "-o", "few.so", "-ldl")

    def failure(most, *arguments):
        few = {**os.environ, "LD_PRELOAD": "./few.so", "MOST": str(most)}
        return command(VIDETTE, "run", *arguments, env=few, status=1).stderr

    assert f"for {SOURCES} inputs at once, about" in failure(200, "job.json")
    one = (moving("in.mkv"), *model, "--out", "out.mp4", "--workers", 1, "--threads", 1)
    for most in (1, 4, 7):
        assert "thread" in failure(most, *one, "--backend", "onnxruntime")
