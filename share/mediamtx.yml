# How Vidette runs MediaMTX. The address and the publisher's password come from the environment.
logLevel: info
logDestinations: [stdout]
# Room for the packets of a large keyframe.
writeQueueSize: 4096
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - user: vidette
    permissions: [{ action: publish }]
  - user: any
    permissions: [{ action: read }]
paths:
  all_others:
