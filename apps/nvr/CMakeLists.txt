# The page is part of the program, so no request ever names a file.
file(GLOB pages web/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web)
add_custom_command(
  OUTPUT pages.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/web -DOUTPUT=pages.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${pages} embed.cmake)

add_library(vidette_nvr STATIC
  analysis.cpp api.cpp camera_json.cpp camera_watch.cpp cameras.cpp changes.cpp guard.cpp live_stream.cpp nvr.cpp
  search_index.cpp sightings.cpp service.cpp web_server.cpp pages.cpp)
target_include_directories(vidette_nvr PUBLIC ..)
target_link_libraries(vidette_nvr PUBLIC vidette PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(vidette_nvr SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
vidette_optimise_lightly(vidette_nvr)
set_source_files_properties(web_server.cpp PROPERTIES COMPILE_OPTIONS -O0)
vidette_compile_by_folder(vidette_nvr)
