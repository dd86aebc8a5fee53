add_executable(bench_preprocess preprocess.cpp)
target_link_libraries(bench_preprocess PRIVATE vidette_objects)

add_executable(bench_decode decode.cpp)
target_link_libraries(bench_decode PRIVATE vidette_objects)

add_executable(bench_track track.cpp)
target_link_libraries(bench_track PRIVATE vidette_objects)

add_executable(bench_draw draw.cpp)
target_link_libraries(bench_draw PRIVATE vidette_objects)

# track_tunable.py builds this for itself. Here it is only kept compiling.
add_library(bench_track_score OBJECT track_score.cpp)
target_link_libraries(bench_track_score PRIVATE vidette_objects)

add_custom_target(benchmarks DEPENDS bench_decode bench_draw bench_preprocess bench_track
                                     bench_track_score)
