cmake_minimum_required(VERSION 3.20)
project(best_box LANGUAGES CXX)

# Headers suit every processor, so they are also looked for outside a cross compiler's root.
find_path(VIDETTE_INCLUDE_DIR vidette/module.hpp REQUIRED CMAKE_FIND_ROOT_PATH_BOTH)

add_library(ml-postprocess-best-box MODULE best_box.cpp)
target_include_directories(ml-postprocess-best-box PRIVATE ${VIDETTE_INCLUDE_DIR})
target_compile_features(ml-postprocess-best-box PRIVATE cxx_std_17)
install(TARGETS ml-postprocess-best-box DESTINATION lib/vidette/modules)
