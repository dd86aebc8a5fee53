# The source files directly in some folders.
function(vidette_sources variable)
  # GLOB's own check would leave the build with something to do every time.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB found RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# What works on pixels, tensors and boxes.
vidette_sources(kernels util core preprocess decoders/common decoders/families decoders/external
                analytics draw)
add_library(vidette_kernels OBJECT ${kernels})
# The tests link these objects directly, to reach what the library hides.
vidette_sources(objects backends model model/catalog model/prompts model/readers monitor media job outputs
                outputs/brokers outputs/sinks gst/support gst/meta gst/base gst/encoding gst/live
                gst/source gst/inference gst/split gst/muxing gst/python gst/elements rtsp pipeline
                recording tools)
add_library(vidette_objects OBJECT ${objects})
file(RELATIVE_PATH prefix_from_libdir /prefix/${CMAKE_INSTALL_LIBDIR} /prefix)
foreach(target vidette_kernels vidette_objects)
  target_include_directories(${target} PUBLIC . ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target}
    PRIVATE VIDETTE_VERSION="${PROJECT_VERSION}" VIDETTE_LIBDIR="${CMAKE_INSTALL_LIBDIR}"
            VIDETTE_PREFIX_FROM_LIBDIR="${prefix_from_libdir}" VIDETTE_MEDIAMTX="${VIDETTE_MEDIAMTX}"
            VIDETTE_PYTHON="${VIDETTE_PYTHON}")
  target_link_libraries(${target}
    PUBLIC CURL::libcurl hwy::hwy nlohmann_json::nlohmann_json PkgConfig::GLib PkgConfig::GStreamer
           PkgConfig::Pango PkgConfig::SQLite PkgConfig::TurboJpeg PkgConfig::Zip prometheus-cpp::core Threads::Threads
           yaml-cpp::yaml-cpp ZLIB::ZLIB ${CMAKE_DL_LIBS})
  target_include_directories(${target} SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR} ${HTTPLIB_INCLUDE_DIR})
endforeach()
target_sources(vidette_objects INTERFACE $<TARGET_OBJECTS:vidette_kernels>)
vidette_optimise_lightly(vidette_objects)

set_source_files_properties(gst/python/interpreter.cpp
  PROPERTIES COMPILE_DEFINITIONS VIDETTE_LIBPYTHON="${VIDETTE_LIBPYTHON}.so.1.0")

set_source_files_properties(monitor/page_server.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The kernels need vectors of a known size, and gain nothing from the finer x86 targets.
set(unused_targets "HWY_ALL_SVE|HWY_RVV|HWY_SSSE3|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2")
set_source_files_properties(preprocess/kernel.cpp analytics/cell_sums.cpp
  PROPERTIES COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(${unused_targets})")

vidette_compile_by_folder(vidette_kernels)
vidette_compile_by_folder(vidette_objects)

add_library(vidette SHARED)
target_link_libraries(vidette PRIVATE vidette_objects)
target_include_directories(vidette INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_options(vidette PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                    LINKER:-z,nodelete)
set_target_properties(vidette PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${VIDETTE_SOVERSION})
install(TARGETS vidette)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/vidette TYPE INCLUDE)

add_library(vidette_c_functions MODULE gst/c_functions.cpp)
set_target_properties(vidette_c_functions PROPERTIES OUTPUT_NAME vidette SUFFIX .so.0
                      BUILD_RPATH $ORIGIN)
target_compile_definitions(vidette_c_functions PRIVATE VIDETTE_LIBRARY="$<TARGET_SONAME_FILE_NAME:vidette>")
target_include_directories(vidette_c_functions PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(vidette_c_functions PRIVATE PkgConfig::GStreamer ${CMAKE_DL_LIBS})
target_link_options(vidette_c_functions PRIVATE LINKER:-soname,libvidette.so.0)
install(TARGETS vidette_c_functions DESTINATION ${CMAKE_INSTALL_LIBDIR})

# A library that is loaded at run time, from a folder below the library folder.
function(vidette_add_module name folder)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${folder})
  install(TARGETS ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder})
endfunction()

vidette_add_module(gstvidette gstreamer-1.0 gst/plugin.cpp)
target_compile_definitions(gstvidette PRIVATE VIDETTE_VERSION="${PROJECT_VERSION}")
target_link_libraries(gstvidette PRIVATE vidette PkgConfig::GStreamer)

add_custom_target(vidette_parts)

# An optional library, which symbolOfPart() loads. It is left out unless NEEDS is true and
# its SWITCH is on.
function(vidette_add_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "SWITCH" "NEEDS;SOURCES;INCLUDES;LIBRARIES;DEFINITIONS")
  if(part_SWITCH AND NOT VIDETTE_WITH_${part_SWITCH})
    return()
  endif()
  if(NOT (${part_NEEDS}))
    message(WARNING "The part ${name} is not built: a library that it needs was not found")
    return()
  endif()
  set(target vidette-${name})
  vidette_add_module(${target} vidette ${part_SOURCES})
  target_include_directories(${target} PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${target} SYSTEM PRIVATE ${part_INCLUDES})
  target_link_libraries(${target} PRIVATE ${part_LIBRARIES})
  target_compile_definitions(${target} PRIVATE ${part_DEFINITIONS})
  target_link_options(${target} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  vidette_compile_by_folder(${target})
  vidette_optimise_lightly(${target})
  add_dependencies(vidette_parts ${target})
endfunction()

vidette_sources(onnxruntime backends/onnxruntime)
vidette_add_part(backend-onnxruntime SWITCH ONNXRUNTIME NEEDS ONNXRUNTIME_INCLUDE_DIR AND ONNXRUNTIME_LIBRARY
                 SOURCES ${onnxruntime} backends/vulkan/adapters.cpp
                 INCLUDES ${ONNXRUNTIME_INCLUDE_DIR} LIBRARIES nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS}
                 DEFINITIONS VIDETTE_ONNXRUNTIME_LIBRARY="${ONNXRUNTIME_LIBRARY}"
                             VIDETTE_WEBGPU_LIBRARY="${WEBGPU_LIBRARY}")
vidette_add_part(backend-openvino SWITCH OPENVINO NEEDS OPENVINO_INCLUDE_DIR AND OPENVINO_LIBRARY
                 SOURCES backends/openvino/backend.cpp
                 INCLUDES ${OPENVINO_INCLUDE_DIR} LIBRARIES ${OPENVINO_LIBRARY})
vidette_add_part(backend-litert SWITCH LITERT NEEDS LITERT_LIBRARY
                 SOURCES backends/litert/backend.cpp backends/vulkan/adapters.cpp
                 LIBRARIES ${LITERT_LIBRARY} ${CMAKE_DL_LIBS})
vidette_add_part(pieces NEEDS SENTENCEPIECE_LIBRARY
                 SOURCES model/prompts/pieces/pieces.cpp LIBRARIES ${SENTENCEPIECE_LIBRARY})
vidette_add_part(broker-mqtt SWITCH BROKERS NEEDS Mosquitto_FOUND
                 SOURCES outputs/brokers/clients/mqtt.cpp LIBRARIES PkgConfig::Mosquitto)
vidette_add_part(broker-kafka SWITCH BROKERS NEEDS RDKAFKA_LIBRARY
                 SOURCES outputs/brokers/clients/kafka.cpp LIBRARIES ${RDKAFKA_LIBRARY})
vidette_add_part(broker-redis SWITCH BROKERS NEEDS Hiredis_FOUND
                 SOURCES outputs/brokers/clients/redis.cpp LIBRARIES PkgConfig::Hiredis CURL::libcurl)
vidette_add_part(libav NEEDS Libav_FOUND
                 SOURCES media/muxing/containers.cpp media/muxing/converters.cpp gst/libav/encoder.cpp
                         media/muxing/streaming.cpp media/muxing/support.cpp
                 LIBRARIES PkgConfig::Libav PkgConfig::GStreamer)
vidette_sources(reading media/ffmpeg)
list(REMOVE_ITEM reading media/ffmpeg/deinterlacer.cpp)
vidette_add_part(media NEEDS Libav_FOUND AND Tiff_FOUND SOURCES ${reading}
                 LIBRARIES PkgConfig::Libav PkgConfig::Tiff PkgConfig::TurboJpeg)
vidette_add_part(deinterlacer NEEDS Libav_FOUND AND Avfilter_FOUND
                 SOURCES media/ffmpeg/deinterlacer.cpp LIBRARIES PkgConfig::Avfilter PkgConfig::Libav)
vidette_add_part(gl SWITCH GL NEEDS GStreamerGl_FOUND
                 SOURCES gst/gl/picture.cpp LIBRARIES PkgConfig::GStreamerGl)
