find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(hwy 1.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.3 REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(yaml-cpp 0.8 REQUIRED)
find_package(prometheus-cpp 1 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(SQLite REQUIRED IMPORTED_TARGET sqlite3>=3.35)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
pkg_check_modules(TurboJpeg REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(Zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(GLib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(Pango REQUIRED IMPORTED_TARGET pangocairo)
pkg_check_modules(GStreamer REQUIRED IMPORTED_TARGET
                  gstreamer-1.0>=1.24 gstreamer-analytics-1.0 gstreamer-audio-1.0 gstreamer-fft-1.0
                  gstreamer-video-1.0 gstreamer-base-1.0 gstreamer-rtsp-1.0 gstreamer-sdp-1.0 gio-2.0)

# Each of these serves an optional part, which is left out without it.
pkg_check_modules(Mosquitto IMPORTED_TARGET libmosquitto)
pkg_check_modules(Hiredis IMPORTED_TARGET hiredis)
pkg_check_modules(Libav IMPORTED_TARGET libavcodec>=60.31 libavformat libavutil libswresample libswscale)
pkg_check_modules(Avfilter IMPORTED_TARGET libavfilter)
pkg_check_modules(Tiff IMPORTED_TARGET libtiff-4>=4.5)
pkg_check_modules(GStreamerGl IMPORTED_TARGET gstreamer-gl-1.0 gstreamer-gl-prototypes-1.0)
find_library(SENTENCEPIECE_LIBRARY sentencepiece)
find_library(RDKAFKA_LIBRARY rdkafka)
find_program(VIDETTE_MEDIAMTX mediamtx)

# Packages of ONNX Runtime disagree on where the headers are, and the maker's has no working config.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_cxx_api.h
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime)
find_library(WEBGPU_LIBRARY onnxruntime_providers_webgpu)

find_path(OPENVINO_INCLUDE_DIR openvino/runtime/core.hpp)
find_library(OPENVINO_LIBRARY NAMES openvino libopenvino.so.2621)
find_library(LITERT_LIBRARY LiteRt)

# Python is needed only for its package, the sample clip, model export, vdtpython and the tests.
find_program(VIDETTE_PYTHON python3)
if(VIDETTE_PYTHON)
  execute_process(
    COMMAND ${VIDETTE_PYTHON} -c "import sysconfig as s; print('libpython' + s.get_config_var('LDVERSION'))"
    OUTPUT_VARIABLE VIDETTE_LIBPYTHON OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
