#!/bin/sh
# An enlarged video.
[ $# = 2 ] || { echo "usage: $0 VIDEO MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! vdtpreprocess ! vdtinfer model="$2" ! vdtpostprocess ! \
  vdtencode ! mp4mux ! filesink location=out.mp4
