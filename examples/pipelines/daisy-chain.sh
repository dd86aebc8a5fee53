#!/bin/sh
# Two split chains in a row. The second model runs on each object of the first.
[ $# = 3 ] || { echo "usage: $0 VIDEO DETECTOR MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! tee name=video \
  video. ! queue ! vdtmetamux name=first ! tee name=found \
  video. ! queue ! vdtpreprocess ! vdtinfer model="$2" ! vdtpostprocess ! text/x-raw ! first. \
  found. ! queue ! vdtmetamux name=second ! vdtpublish method=file file-path=out.jsonl ! \
  vdtoverlay ! vdtencode ! mp4mux ! filesink location=out.mp4 \
  found. ! queue ! vdtpreprocess inference-region=roi-list ! vdtinfer model="$3" ! \
  vdtpostprocess ! text/x-raw ! second.
