#!/bin/sh
# One element for a model of any task: masks, poses, a class for each pixel, a label.
[ $# = 2 ] || { echo "usage: $0 VIDEO MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! vdtinfer model="$2" ! vdtpublish method=file file-path=out.jsonl ! \
  vdtoverlay ! vdtencode ! mp4mux ! filesink location=out.mp4
