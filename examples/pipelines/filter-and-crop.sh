#!/bin/sh
# The objects of one class are cut out for a second model, through a bypass.
[ $# = 4 ] || { echo "usage: $0 VIDEO DETECTOR CLASS MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtbypass name=net model="$4" \
  vdtsource location="$1" ! vdtdetect model="$2" ! vdtfilter classes="$3" ! tee name=video \
  video. ! queue ! vdtcrop ! net.sink_model \
  video. ! queue ! net.sink_bypass \
  net.src_bypass ! vdtpublish method=file file-path=out.jsonl ! \
  vdtoverlay ! vdtencode ! mp4mux ! filesink location=out.mp4
