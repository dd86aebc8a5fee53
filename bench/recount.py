"""How fast records are counted again, against Python only parsing them.

scripts/env python bench/recount.py RECORDS.jsonl...
"""

import statistics
import sys
import tempfile
from pathlib import Path

from measuring import measure

ROUNDS = 5
LEAST_FRAMES = 30_000
PARSE = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
SITE = (
    "--line=gate=50%,0,50%,100%",
    "--zone=west=0,0,30%,0,30%,100%,0,100%",
    "--zone=east=70%,0,100%,0,100%,100%,70%,100%",
    "--ground=10%,90%=0,0 90%,90%=14,0 85%,25%=18,25 20%,25%=-4,25",
    "--every=60s",
)


def compare(records: Path, folder: Path) -> None:
    text = records.read_text()
    copies = -(-LEAST_FRAMES // text.count("\n"))
    frames, long = copies * text.count("\n"), folder / "long.jsonl"
    long.write_text(text * copies)
    tables = [f"--{kind}={folder / kind}" for kind in ("counts", "movements", "tracks", "events")]
    rounds = [
        (
            measure("vidette", "run", long, *SITE, *tables),
            measure(sys.executable, "-c", PARSE, long),
        )
        for _ in range(ROUNDS)
    ]
    rate = frames / statistics.median(ours.seconds for ours, _ in rounds)
    ratio = statistics.median(ours.seconds / peer.seconds for ours, peer in rounds)
    objects = text.count('"confidence"') * copies / frames
    print(
        f"{records}: {objects:.0f} objects a frame, {rate:.0f} frames a second, "
        f"{ratio:.2f} times as long as json.loads"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:]:
            compare(Path(name), Path(scratch))
