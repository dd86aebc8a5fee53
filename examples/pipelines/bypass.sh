#!/bin/sh
# The model sees a small copy, and its results go onto the full picture.
[ $# = 2 ] || { echo "usage: $0 VIDEO MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtbypass name=net model="$2" \
  vdtsource location="$1" ! tee name=video \
  video. ! queue ! videoscale ! video/x-raw,width=416 ! net.sink_model \
  video. ! queue ! net.sink_bypass \
  net.src_bypass ! vdtpublish method=file file-path=out.jsonl ! \
  vdtoverlay ! vdtencode ! mp4mux ! filesink location=out.mp4
