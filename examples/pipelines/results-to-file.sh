#!/bin/sh
# The split chain, with the results used directly. No video goes past the model.
[ $# = 2 ] || { echo "usage: $0 VIDEO MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtsource location="$1" ! vdtpreprocess ! vdtinfer model="$2" ! vdtpostprocess ! \
  text/x-raw ! filesink location=out.jsonl
