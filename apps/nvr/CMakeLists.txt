find_package(OpenSSL 3 REQUIRED)

# The page is part of the program, so no request ever names a file.
file(GLOB pages web/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web)
add_custom_command(
  OUTPUT pages.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/web -DLIBRARIES=${WEB_LIBRARIES}
          -DOUTPUT=pages.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${pages} embed.cmake ${PROJECT_SOURCE_DIR}/cmake/package.json)

add_library(vidette_nvr STATIC
  addresses.cpp alerts.cpp analysis.cpp api.cpp api_counts.cpp api_events.cpp api_footage.cpp
  camera_json.cpp camera_watch.cpp cameras.cpp changes.cpp counts.cpp guard.cpp listening.cpp
  live_stream.cpp nvr.cpp periods.cpp private_file.cpp reloading.cpp search_index.cpp secrets.cpp
  service.cpp sessions.cpp sightings.cpp site_json.cpp web_server.cpp pages.cpp)
target_include_directories(vidette_nvr PUBLIC ..)
target_link_libraries(vidette_nvr PUBLIC vidette
                      PRIVATE nlohmann_json::nlohmann_json OpenSSL::SSL Threads::Threads)
target_include_directories(vidette_nvr SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
vidette_optimise_lightly(vidette_nvr)
set_source_files_properties(web_server.cpp pages.cpp PROPERTIES COMPILE_OPTIONS -O0)
vidette_compile_by_folder(vidette_nvr)
