add_executable(vidette_cli arguments.cpp commands.cpp console.cpp devices_command.cpp
               error_stream.cpp main.cpp model_commands.cpp preview_command.cpp report.cpp
               run_arguments.cpp site_arguments.cpp stopping.cpp)
set_target_properties(vidette_cli PROPERTIES OUTPUT_NAME vidette)
target_include_directories(vidette_cli PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(vidette_cli PRIVATE vidette CLI11::CLI11 Threads::Threads)
if(TARGET vidette_nvr)
  target_sources(vidette_cli PRIVATE nvr_command.cpp)
  target_compile_definitions(vidette_cli PRIVATE VIDETTE_NVR)
  target_link_libraries(vidette_cli PRIVATE vidette_nvr)
endif()
if(VIDETTE_WITH_PYTHON AND VIDETTE_PYTHON)
  target_sources(vidette_cli PRIVATE cluster_command.cpp)
  target_compile_definitions(vidette_cli PRIVATE VIDETTE_PYTHON="${VIDETTE_PYTHON}")
endif()
# Nothing here is hot, and optimising CLI11 takes longer than the rest together.
target_compile_options(vidette_cli PRIVATE -O0)
vidette_compile_by_folder(vidette_cli)
install(TARGETS vidette_cli)
