#!/bin/sh
# The results as a transparent picture, which is laid over the video.
[ $# = 2 ] || { echo "usage: $0 VIDEO MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! tee name=video \
  video. ! queue max-size-bytes=0 max-size-time=0 ! compositor name=mix ! \
  vdtencode ! mp4mux ! filesink location=out.mp4 \
  video. ! queue ! vdtpreprocess ! vdtinfer model="$2" ! vdtpostprocess ! \
  video/x-raw,format=RGBA ! mix.
