#!/bin/sh
# The split chain on a branch. Its results are attached to the video, and drawn.
[ $# = 2 ] || { echo "usage: $0 VIDEO MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! tee name=video \
  video. ! queue ! vdtmetamux name=mux ! vdtpublish method=file file-path=out.jsonl ! \
  vdtoverlay ! vdtencode ! mp4mux ! filesink location=out.mp4 \
  video. ! queue ! vdtpreprocess ! vdtinfer model="$2" ! vdtpostprocess ! text/x-raw ! mux.
