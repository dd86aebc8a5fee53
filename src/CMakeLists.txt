# What works on pixels, tensors and boxes.
add_library(vidette_kernels OBJECT
  core/color.cpp
  core/database.cpp
  core/digest.cpp
  core/gallery.cpp
  core/grids.cpp
  core/host.cpp
  core/jpeg.cpp
  core/labels.cpp
  core/live_location.cpp
  core/live_settings.cpp
  core/mapping.cpp
  core/merge.cpp
  core/open_file.cpp
  core/partial_file.cpp
  core/record.cpp
  core/rect.cpp
  core/stream_telemetry.cpp
  core/telemetry.cpp
  core/tensor.cpp
  core/tensor_pool.cpp
  core/text.cpp
  core/text_file.cpp
  core/text_pattern.cpp
  core/timeline.cpp
  core/url.cpp
  core/wall_time.cpp
  core/yaml_value.cpp
  preprocess/crops.cpp
  preprocess/kernel.cpp
  preprocess/placement.cpp
  preprocess/plan.cpp
  preprocess/preprocessor.cpp
  preprocess/reference.cpp
  preprocess/smooth_rows.cpp
  preprocess/sound_features.cpp
  preprocess/warp.cpp
  decoders/anchors.cpp
  decoders/blaze.cpp
  decoders/blobs.cpp
  decoders/centers.cpp
  decoders/classifier.cpp
  decoders/ctc.cpp
  decoders/decoder.cpp
  decoders/dense.cpp
  decoders/detections.cpp
  decoders/external/external.cpp
  decoders/external/module.cpp
  decoders/external/module_caps.cpp
  decoders/external/results.cpp
  decoders/faces.cpp
  decoders/families.cpp
  decoders/finished.cpp
  decoders/fit.cpp
  decoders/heads.cpp
  decoders/heatmaps.cpp
  decoders/landmarks.cpp
  decoders/maps.cpp
  decoders/parts.cpp
  decoders/queries.cpp
  decoders/rows.cpp
  decoders/shapes.cpp
  decoders/skeletons.cpp
  decoders/split.cpp
  decoders/text.cpp
  decoders/text_regions.cpp
  decoders/vectors.cpp
  analytics/assignment.cpp
  analytics/box_filter.cpp
  analytics/camera_motion.cpp
  analytics/cell_sums.cpp
  analytics/coco_metrics.cpp
  analytics/mot_detections.cpp
  analytics/motion.cpp
  analytics/outline.cpp
  analytics/rules.cpp
  analytics/site.cpp
  analytics/site_watch.cpp
  analytics/sound_events.cpp
  analytics/tiling.cpp
  analytics/tracker.cpp
  draw/canvas.cpp
  draw/colors.cpp
  draw/hiding.cpp
  draw/layers.cpp
  draw/overlay.cpp
  draw/typesetter.cpp
)
# The tests link these objects directly, to reach what the library hides.
add_library(vidette_objects OBJECT
  backends/registry.cpp
  model/any_shape.cpp
  model/catalog/catalog.cpp
  model/catalog/download.cpp
  model/catalog/hub.cpp
  model/catalog/scripts.cpp
  model/decoding.cpp
  model/executor.cpp
  model/inputs.cpp
  model/instances.cpp
  model/loader.cpp
  model/manifest.cpp
  model/model.cpp
  model/model_file.cpp
  model/model_info.cpp
  model/options.cpp
  model/readers/gather.cpp
  model/readers/gst_model_info.cpp
  model/readers/hugging_face.cpp
  model/readers/input_rules.cpp
  model/readers/json.cpp
  model/readers/label_file.cpp
  model/readers/label_text.cpp
  model/readers/model_info_json.cpp
  model/readers/model_info_writer.cpp
  model/readers/model_proc.cpp
  model/readers/python_literal.cpp
  model/readers/record.cpp
  model/readers/settings.cpp
  model/readers/tflite.cpp
  model/readers/ultralytics.cpp
  model/readers/values.cpp
  model/readers/yaml.cpp
  model/recognize.cpp
  model/runner.cpp
  model/session.cpp
  model/sound_input.cpp
  model/speed_trial.cpp
  model/tensor_inputs.cpp
  publish/answer_tables.cpp
  publish/broker_address.cpp
  publish/courier.cpp
  publish/outbox.cpp
  publish/output_file.cpp
  publish/spool.cpp
  publish/tables.cpp
  publish/track_table.cpp
  monitor/gpus.cpp
  monitor/metrics.cpp
  monitor/resources.cpp
  media/file_kinds.cpp
  media/frame_lists.cpp
  media/media_part.cpp
  gst/elements/bypass.cpp
  gst/elements/crop.cpp
  gst/elements/elements.cpp
  gst/elements/encode.cpp
  gst/elements/filter.cpp
  gst/elements/first_frame.cpp
  gst/elements/infer.cpp
  gst/elements/meta_mux.cpp
  gst/elements/overlay.cpp
  gst/elements/postprocess.cpp
  gst/elements/preprocess.cpp
  gst/elements/publish.cpp
  gst/elements/python.cpp
  gst/elements/source.cpp
  gst/elements/stamp.cpp
  gst/elements/stream_demux.cpp
  gst/elements/stream_mux.cpp
  gst/elements/track.cpp
  gst/elements/zones.cpp
  gst/files/ffmpeg_reader.cpp
  gst/files/gstreamer_reader.cpp
  gst/files/media_samples.cpp
  gst/files/track_source.cpp
  gst/inference/batch_streams.cpp
  gst/inference/enrol.cpp
  gst/inference/frame_feeder.cpp
  gst/inference/frame_queue.cpp
  gst/inference/infer_caps.cpp
  gst/inference/model_properties.cpp
  gst/inference/object_feeder.cpp
  gst/inference/queued_element.cpp
  gst/inference/result_signals.cpp
  gst/inference/sound_feeder.cpp
  gst/inference/sound_windows.cpp
  gst/inference/tensor_feeder.cpp
  gst/live/attempt.cpp
  gst/live/camera_feed.cpp
  gst/live/camera_tap.cpp
  gst/live/connection.cpp
  gst/live/http_client.cpp
  gst/live/ingest.cpp
  gst/live/live_feed.cpp
  gst/live/outlet.cpp
  gst/live/packet_caps.cpp
  gst/live/reasons.cpp
  gst/live/receiver.cpp
  gst/live/rtsp_client.cpp
  gst/live/shared_login.cpp
  gst/live/snapshot_poller.cpp
  gst/live/sound_guard.cpp
  gst/live/tls_trust.cpp
  gst/live/watchdog.cpp
  gst/meta/annotations.cpp
  gst/meta/batch.cpp
  gst/meta/events.cpp
  gst/meta/foreign_entries.cpp
  gst/meta/marker.cpp
  gst/meta/mirror.cpp
  gst/meta/scene_meta.cpp
  gst/meta/sound_meta.cpp
  gst/meta/tensor_stream.cpp
  gst/meta/text_results.cpp
  gst/meta/transforms.cpp
  gst/meta/upstream_tensors.cpp
  gst/muxing/branch.cpp
  gst/python/interpreter.cpp
  gst/split/frame_decoder.cpp
  gst/split/ml_boxes.cpp
  gst/split/process_signals.cpp
  gst/split/result_picture.cpp
  gst/split/tensor_maker.cpp
  gst/support/barrier.cpp
  gst/support/convert_element.cpp
  gst/support/decoding.cpp
  gst/support/element.cpp
  gst/support/encoders.cpp
  gst/support/filter_element.cpp
  gst/support/gpu_access.cpp
  gst/support/graph.cpp
  gst/support/module_log.cpp
  gst/support/pads.cpp
  gst/support/picture_file.cpp
  gst/support/properties.cpp
  gst/support/stream_state.cpp
  gst/support/video_frame.cpp
  streaming/annotated_file.cpp
  streaming/answers.cpp
  streaming/config/amd_nvr.cpp
  streaming/config/job_reader.cpp
  streaming/config/job_writer.cpp
  streaming/config/nvr_reader.cpp
  streaming/delivery.cpp
  streaming/folder_contents.cpp
  streaming/image_model.cpp
  streaming/input_graph.cpp
  streaming/input_run.cpp
  streaming/journal.cpp
  streaming/lanes.cpp
  streaming/ledger.cpp
  streaming/media_formats.cpp
  streaming/overwrite_guard.cpp
  streaming/picture_outputs.cpp
  streaming/pipeline.cpp
  streaming/plan.cpp
  streaming/recipe.cpp
  streaming/recording/camera.cpp
  streaming/recording/catalog.cpp
  streaming/recording/catalog_file.cpp
  streaming/recording/clip.cpp
  streaming/recording/event_store.cpp
  streaming/recording/footage.cpp
  streaming/recording/player.cpp
  streaming/recording/record_store.cpp
  streaming/recording/recorder.cpp
  streaming/recording/segment_file.cpp
  streaming/recording/storage.cpp
  streaming/serving/media_server.cpp
  streaming/serving/pusher.cpp
  streaming/serving/rtsp_server.cpp
  streaming/shared_tables.cpp
  streaming/snapshots.cpp
  streaming/stages.cpp
  streaming/tools/bench.cpp
  streaming/tools/calibration.cpp
  streaming/tools/compile.cpp
  streaming/tools/demo.cpp
  streaming/tools/doctor.cpp
  streaming/tools/evaluate.cpp
  streaming/tools/input_picture.cpp
  streaming/tools/inspect.cpp
  streaming/tools/models.cpp
  streaming/tools/track_file.cpp
  streaming/upright_pixels.cpp
  streaming/window.cpp
)
file(RELATIVE_PATH prefix_from_libdir /prefix/${CMAKE_INSTALL_LIBDIR} /prefix)
foreach(objects vidette_kernels vidette_objects)
  target_include_directories(${objects} PUBLIC . ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${objects}
    PRIVATE VIDETTE_VERSION="${PROJECT_VERSION}" VIDETTE_LIBDIR="${CMAKE_INSTALL_LIBDIR}"
            VIDETTE_PREFIX_FROM_LIBDIR="${prefix_from_libdir}" VIDETTE_MEDIAMTX="${VIDETTE_MEDIAMTX}"
            VIDETTE_PYTHON="${VIDETTE_PYTHON}")
  target_link_libraries(${objects}
    PUBLIC CURL::libcurl hwy::hwy nlohmann_json::nlohmann_json PkgConfig::GLib PkgConfig::GStreamer
           PkgConfig::Pango PkgConfig::SQLite PkgConfig::TurboJpeg PkgConfig::Zip prometheus-cpp::pull Threads::Threads
           yaml-cpp::yaml-cpp ZLIB::ZLIB ${CMAKE_DL_LIBS})
  target_include_directories(${objects} SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
endforeach()
target_sources(vidette_objects INTERFACE $<TARGET_OBJECTS:vidette_kernels>)
vidette_optimise_lightly(vidette_objects)

set_source_files_properties(gst/python/interpreter.cpp
  PROPERTIES COMPILE_DEFINITIONS VIDETTE_LIBPYTHON="${VIDETTE_LIBPYTHON}.so.1.0")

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
set_target_properties(vidette PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
install(TARGETS vidette)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/vidette TYPE INCLUDE)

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
  cmake_parse_arguments(PARSE_ARGV 1 part "" "SWITCH" "NEEDS;SOURCES;INCLUDES;LIBRARIES")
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
  target_link_options(${target} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  vidette_compile_by_folder(${target})
  vidette_optimise_lightly(${target})
  add_dependencies(vidette_parts ${target})
endfunction()

vidette_add_part(backend-onnxruntime SWITCH ONNXRUNTIME NEEDS ONNXRUNTIME_INCLUDE_DIR AND ONNXRUNTIME_LIBRARY
                 SOURCES backends/onnxruntime/backend.cpp backends/onnxruntime/providers.cpp
                 INCLUDES ${ONNXRUNTIME_INCLUDE_DIR} LIBRARIES ${ONNXRUNTIME_LIBRARY})
vidette_add_part(backend-openvino SWITCH OPENVINO NEEDS OPENVINO_INCLUDE_DIR AND OPENVINO_LIBRARY
                 SOURCES backends/openvino/backend.cpp
                 INCLUDES ${OPENVINO_INCLUDE_DIR} LIBRARIES ${OPENVINO_LIBRARY})
vidette_add_part(backend-litert SWITCH LITERT NEEDS LITERT_LIBRARY
                 SOURCES backends/litert/backend.cpp LIBRARIES ${LITERT_LIBRARY})
vidette_add_part(broker-mqtt SWITCH BROKERS NEEDS Mosquitto_FOUND
                 SOURCES publish/clients/mqtt.cpp LIBRARIES PkgConfig::Mosquitto)
vidette_add_part(broker-kafka SWITCH BROKERS NEEDS RDKAFKA_LIBRARY
                 SOURCES publish/clients/kafka.cpp LIBRARIES ${RDKAFKA_LIBRARY})
vidette_add_part(broker-redis SWITCH BROKERS NEEDS Hiredis_FOUND
                 SOURCES publish/clients/redis.cpp LIBRARIES PkgConfig::Hiredis CURL::libcurl)
vidette_add_part(libav NEEDS Libav_FOUND
                 SOURCES gst/libav/containers.cpp gst/libav/converters.cpp gst/libav/encoder.cpp
                         gst/libav/streaming.cpp gst/libav/support.cpp
                 LIBRARIES PkgConfig::Libav PkgConfig::GStreamer)
vidette_add_part(media NEEDS Libav_FOUND AND Tiff_FOUND
                 SOURCES media/damage.cpp
                         media/ffmpeg/decode_skipper.cpp
                         media/ffmpeg/decoder.cpp
                         media/ffmpeg/frames.cpp
                         media/ffmpeg/gray_stretch.cpp
                         media/ffmpeg/input_file.cpp
                         media/ffmpeg/jpeg_image.cpp
                         media/ffmpeg/orientation.cpp
                         media/ffmpeg/part.cpp
                         media/ffmpeg/picture_converter.cpp
                         media/ffmpeg/picture_reader.cpp
                         media/ffmpeg/picture_sequence.cpp
                         media/ffmpeg/sound_track.cpp
                         media/ffmpeg/still_image.cpp
                         media/ffmpeg/tiff_image.cpp
                         media/ffmpeg/tone_map.cpp
                         media/ffmpeg/track_packets.cpp
                         media/ffmpeg/video_track.cpp
                 LIBRARIES PkgConfig::Libav PkgConfig::Tiff PkgConfig::TurboJpeg)
vidette_add_part(deinterlacer NEEDS Libav_FOUND AND Avfilter_FOUND
                 SOURCES media/ffmpeg/deinterlacer.cpp LIBRARIES PkgConfig::Avfilter PkgConfig::Libav)
vidette_add_part(gl SWITCH GL NEEDS GStreamerGl_FOUND
                 SOURCES gst/gl/picture.cpp LIBRARIES PkgConfig::GStreamerGl)
