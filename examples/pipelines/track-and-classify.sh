#!/bin/sh
# Detects on every fifth frame, tracks, classifies, calls Python, publishes and draws.
[ $# = 3 ] || { echo "usage: $0 VIDEO DETECTOR CLASSIFIER" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! vdtdetect model="$2" inference-interval=5 ! vdttrack ! \
  vdtclassify model="$3" ! vdtpython module="$(dirname "$0")/../callbacks/count_objects.py" ! \
  vdtpublish method=file file-path=out.jsonl ! \
  vdtoverlay ! vdtencode ! mp4mux ! filesink location=out.mp4
