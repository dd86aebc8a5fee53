set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The build tree is laid out like an installation, so the library finds its parts in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}" "$ORIGIN/..")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# GCC takes members of temporary aggregates for uninitialised.
add_compile_options(-Wall -Wextra -Wshadow -Wnon-virtual-dtor -Wno-maybe-uninitialized)
if(VIDETTE_WERROR)
  add_compile_options(-Werror)
endif()
if(VIDETTE_SANITIZE)
  add_compile_options(-fsanitize=${VIDETTE_SANITIZE} -fno-sanitize-recover=all -Og
                      -fno-omit-frame-pointer -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${VIDETTE_SANITIZE})
endif()
if(VIDETTE_SANITIZE MATCHES undefined AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Checks as calls and traps take half the time to compile.
  add_compile_options(-fsanitize-trap=undefined -fno-sanitize-trap=vptr
                      --param=asan-instrumentation-with-call-threshold=0)
endif()

# Most of a file's compile time goes on the standard library, so each folder is compiled as one.
# Names in unnamed namespaces must therefore differ within a folder.
function(vidette_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    get_source_file_property(own_definitions ${source} COMPILE_DEFINITIONS)
    get_source_file_property(own_options ${source} COMPILE_OPTIONS)
    if(NOT own_definitions AND NOT own_options)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${target}_${group}")
    endif()
  endforeach()
endfunction()

# For code that only arranges the work of others. It compiles in two thirds of the time.
function(vidette_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
