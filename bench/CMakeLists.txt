add_executable(bench_preprocess preprocess.cpp)
target_link_libraries(bench_preprocess PRIVATE vidette_objects)

add_executable(bench_decode decode.cpp)
target_link_libraries(bench_decode PRIVATE vidette_objects)

add_executable(bench_track track.cpp)
target_link_libraries(bench_track PRIVATE vidette_objects)

add_executable(bench_inference inference.cpp)
target_include_directories(bench_inference SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
target_link_libraries(bench_inference PRIVATE ${ONNXRUNTIME_LIBRARY} Threads::Threads)

add_custom_target(benchmarks DEPENDS bench_decode bench_preprocess bench_inference bench_track)
