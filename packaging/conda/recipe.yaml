# conda-forge has no LiteRT, and OpenVINO's libraries but not its headers. To include that backend,
# set OPENVINO_INCLUDE_DIR to the headers of its wheel, as scripts/env does.

package:
  name: vidette
  version: 0.2.0

source:
  path: ../..

build:
  script:
    env:
      OPENVINO_INCLUDE_DIR: ${{ env.get("OPENVINO_INCLUDE_DIR", default="OFF") }}
      # npm needs this behind a proxy with its own certificate.
      NODE_EXTRA_CA_CERTS: ${{ env.get("NODE_EXTRA_CA_CERTS", default="") }}
    content:
      - >-
        cmake -G Ninja -B out -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_PREFIX_PATH=$PREFIX
        -DVIDETTE_PYTHON=$PYTHON -DOPENVINO_INCLUDE_DIR=$OPENVINO_INCLUDE_DIR
        -DVIDETTE_WITH_LITERT=OFF
      # If npm fails, CMake only warns and leaves out the NVR.
      - test -d out/apps/nvr
      - cmake --build out --parallel $CPU_COUNT
      - cmake --install out
      - echo ../../../share/vidette/python >$SP_DIR/vidette.pth

requirements:
  build:
    - gxx_${{ target_platform }} 14.*
    - sysroot_${{ target_platform }} 2.28.*
    - cmake
    - ninja
    - nodejs
    - pkg-config
  host:
    - cli11 2.*
    - cpp-httplib >=0.43
    - expat
    - ffmpeg 8.*
    - flatbuffers
    - glib
    - gobject-introspection
    - gst-plugins-bad 1.28.1.*
    - gst-plugins-base 1.28.1.*
    - gstreamer 1.28.1.*
    - libcurl
    - libegl-devel
    - libgl-devel
    - libhiredis
    - libhwy
    - libjpeg-turbo
    - libopenvino 2026.2.1.*
    - librdkafka
    - libsentencepiece
    - libsqlite
    - libtiff
    - libzip
    - mediamtx
    - mosquitto 2.*
    - nanobind 2.*
    - nlohmann_json 3.*
    - onnxruntime-cpp 1.24.2.* *cpu*
    - openssl 3.*
    - pango
    - prometheus-cpp
    - python 3.12.*
    - xorg-xorgproto
    - yaml-cpp 0.8.*
    - zlib
    # Not linked, but they narrow the versions of what is.
    - gst-libav 1.28.1.*
    - gst-plugins-good 1.28.1.*
    - gst-plugins-ugly 1.28.1.*
    - gst-python 1.28.1.*
    - onnx
  run:
    - gst-libav 1.28.1.*
    - gst-plugins-bad 1.28.1.*
    - gst-plugins-good 1.28.1.*
    - gst-plugins-ugly 1.28.1.*
    - gst-python 1.28.1.*
    - libopenvino 2026.2.1.*
    - libsentencepiece
    - libvulkan-loader
    - mediamtx
    - mosquitto 2.*
    - numpy
    - ocl-icd-system
    - onnx
    - onnxruntime 1.24.2.* *cpu*
    - onnxruntime-cpp 1.24.2.* *cpu*
    - pip
    - prometheus-cpp
    - python

tests:
  - script: vidette doctor
  - python:
      imports: [vidette._native]
      pip_check: false

about:
  license: MIT
  license_file: LICENSE
  summary: Video and audio analytics for GStreamer
