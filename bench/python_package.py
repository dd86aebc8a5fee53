"""Reads every frame's arrays through vidette.run(). Usage: python_package.py VIDEO MODEL"""

import sys

import vidette

for frame in vidette.run(sys.argv[1], model=sys.argv[2]):
    print(frame.pts, frame.boxes.tolist(), frame.tracking_ids.tolist())
