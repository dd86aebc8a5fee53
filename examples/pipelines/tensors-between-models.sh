#!/bin/sh
# The outputs of one model feed another, which takes only some of them.
[ $# = 3 ] || { echo "usage: $0 VIDEO FIRST SECOND" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! vdtpreprocess ! vdtinfer model="$2" ! vdtpostprocess module=tensor ! \
  vdtinfer model="$3" ! vdtpostprocess ! vdtpublish method=file file-path=out.jsonl ! fakesink
