find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(GStreamerTest REQUIRED IMPORTED_TARGET gstreamer-check-1.0 gstreamer-app-1.0)

add_custom_command(
  OUTPUT models/finder.onnx
  COMMAND ${VIDETTE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/support/tiny_models.py models
  DEPENDS support/tiny_models.py)

file(GLOB tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folders})
add_executable(vidette_tests ${tests} fuzz/parsers.cpp support/basics.cpp support/harness.cpp
               support/main.cpp support/tiny_tflite.cpp models/finder.onnx)
target_include_directories(vidette_tests PRIVATE .)
target_include_directories(vidette_tests SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
target_compile_definitions(vidette_tests PRIVATE VIDETTE_TEST_BUILD="${CMAKE_CURRENT_BINARY_DIR}"
                           VIDETTE_TEST_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(vidette_tests PRIVATE $<$<CONFIG:Release>:-O0> -Wno-sign-compare)
target_link_libraries(vidette_tests PRIVATE vidette_objects GTest::gmock rapidcheck PkgConfig::GStreamerTest)
add_dependencies(vidette_tests vidette_parts)
set_target_properties(vidette_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
if(VIDETTE_SANITIZE STREQUAL thread)
  target_sources(vidette_tests PRIVATE support/glib_ordering.cpp)
  set_target_properties(vidette_tests PROPERTIES ENABLE_EXPORTS ON)
endif()

if(VIDETTE_SANITIZE MATCHES fuzzer)
  add_executable(vidette_fuzzer fuzz/fuzzer.cpp fuzz/parsers.cpp)
  target_include_directories(vidette_fuzzer PRIVATE .)
  target_link_libraries(vidette_fuzzer PRIVATE vidette_objects -fsanitize=fuzzer)
endif()

# A process for each test, so that a leak or a hang is laid at the right door.
enable_testing()
include(GoogleTest)
gtest_discover_tests(vidette_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120
                     PROPERTIES TIMEOUT 120)

add_custom_target(tests DEPENDS vidette_tests)
