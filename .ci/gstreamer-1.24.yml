# The oldest GStreamer that Vidette supports, with what its elements and their tests need.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=13
  - cmake>=3.25
  - ninja
  - nodejs=22
  - pkg-config
  - gstreamer=1.24
  - gst-plugins-base=1.24
  # gst-plugins-good has no build for the 1.24.6 that the others need, and scripts/harden adds it.
  - gst-plugins-bad=1.24
  - gst-libav=1.24
  - cairo
  - cli11=2
  - expat
  - flatbuffers
  - glib
  - gmock
  - gtest
  - libcurl
  - libhwy
  - libjpeg-turbo
  - libsqlite
  - libzip
  - mediamtx
  - mosquitto=2
  - nlohmann_json
  - numpy
  - onnx
  - onnxruntime-cpp=*=*cpu*
  - pango
  - prometheus-cpp
  - python
  - rapidcheck
  - xorg-xorgproto
  - yaml-cpp=0.8
  - zlib
