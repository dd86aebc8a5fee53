import os
import re
from pathlib import Path

import pytest
from support.cli import command, vidette
from support.media import clip, picture

COUNTER = """
#include <malloc.h>
#include <atomic>
#include <cstdio>
static std::atomic<long> large;
static struct Report { ~Report() { std::fprintf(stderr, "large=%ld\\n", large.load()); } } report;
extern "C" {
void* __libc_malloc(size_t);
void* __libc_memalign(size_t, size_t);
void* malloc(size_t size) noexcept { large += size >= 65536; return __libc_malloc(size); }
int posix_memalign(void** out, size_t alignment, size_t size) noexcept {
  large += size >= 65536;
  return !(*out = __libc_memalign(alignment, size));
}
}
"""


@pytest.mark.parametrize("more", [(), ("--out", "out.mp4", "--bitrate", 200)])
def test_a_longer_run_makes_no_more_large_allocations(finder, more):
    Path("count.cpp").write_text(COUNTER)
    command("g++", "-shared", "-fPIC", "count.cpp", "-o", "count.so")
    environment = {**os.environ, "LD_PRELOAD": "./count.so"}
    counts = []
    for frames in (100, 400):
        video = clip("in.mp4", frames=frames, image=picture((640, 360)))
        done = vidette(
            "run", video, "--model", finder, "--backend", "onnxruntime", *more, env=environment
        )
        counts.append(int(re.findall(r"large=(\d+)", done.stderr)[-1]))
    assert counts[0] > 0
    # Pools grow by a few frames, as the threads happen to run.
    assert counts[1] - counts[0] < 60
