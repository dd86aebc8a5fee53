cmake_minimum_required(VERSION 3.20)
project(best_box LANGUAGES CXX)

# Headers suit every processor, so they are also looked for outside a cross compiler's root.
find_package(Vidette REQUIRED CMAKE_FIND_ROOT_PATH_BOTH)

add_library(ml-postprocess-best-box MODULE best_box.cpp)
target_link_libraries(ml-postprocess-best-box PRIVATE Vidette::module)
install(TARGETS ml-postprocess-best-box DESTINATION lib/vidette/modules)
