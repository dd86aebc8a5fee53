#!/bin/sh
# GStreamer's own decoder reads the raw outputs. It wants a picture of the input's size.
[ $# = 4 ] || { echo "usage: $0 VIDEO YOLOV8 SIDE LABELS" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! videoscale ! "video/x-raw,width=$3,height=$3,pixel-aspect-ratio=1/1" ! \
  vdtinfer model="$2" ! yolov8tensordec label-file="$4" ! vdttrack ! \
  vdtpublish method=file file-path=out.jsonl ! \
  vdtoverlay ! vdtencode ! mp4mux ! filesink location=out.mp4
