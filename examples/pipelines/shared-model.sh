#!/bin/sh
# Two streams share one loaded model, and its batches.
[ $# = 3 ] || { echo "usage: $0 VIDEO VIDEO MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! vdtdetect model="$3" model-instance-id=one batch-size=4 ! \
  vdtpublish method=file file-path=out.jsonl ! fakesink \
  vdtsource location="$2" ! vdtdetect model="$3" model-instance-id=one batch-size=4 ! \
  vdtpublish method=file file-path=other.jsonl ! fakesink
