#!/bin/sh
# Two streams of any size and rate go through one inference element.
[ $# = 3 ] || { echo "usage: $0 VIDEO VIDEO MODEL" >&2; exit 2; }
exec gst-launch-1.0 -e \
  vdtstreammux name=mux ! vdtdetect model="$3" ! vdtstreamdemux name=demux \
  vdtsource location="$1" ! mux.sink_0 \
  vdtsource location="$2" ! mux.sink_1 \
  demux.src_0 ! queue ! vdttrack ! vdtpublish method=file file-path=out.jsonl ! fakesink \
  demux.src_1 ! queue ! vdttrack ! vdtpublish method=file file-path=other.jsonl ! fakesink
