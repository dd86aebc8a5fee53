cmake_minimum_required(VERSION 3.20)
project(vidette_sdk_examples LANGUAGES CXX)

find_package(Vidette REQUIRED COMPONENTS gst)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Cairo REQUIRED IMPORTED_TARGET cairo)

foreach(name dashboard playback telemetry transcode)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE Vidette::vidette Threads::Threads)
endforeach()
target_link_libraries(dashboard PRIVATE PkgConfig::Cairo)
target_link_libraries(transcode PRIVATE Vidette::gst)
