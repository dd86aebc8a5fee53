#!/bin/sh
# The split chain on sound: a record for each window.
[ $# = 2 ] || { echo "usage: $0 SOUND MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! audioconvert ! vdtpreprocess ! vdtinfer model="$2" ! vdtpostprocess ! \
  vdtpublish method=file file-path=out.jsonl ! fakesink
