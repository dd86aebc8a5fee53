cmake_minimum_required(VERSION 3.25)
project(Vidette VERSION 0.1.0 LANGUAGES CXX)

option(VIDETTE_TESTS "Define the targets 'tests' and 'benchmarks'" OFF)
option(VIDETTE_WERROR "Make compiler warnings errors" OFF)
set(VIDETTE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Libraries, below the prefix")
include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(src)
add_subdirectory(apps/cli)
add_subdirectory(share)
if(VIDETTE_TESTS)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
