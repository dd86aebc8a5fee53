# The files go where share/ is installed from.
set(packages share/vidette/python)
file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py *.pyi py.typed)
foreach(file IN LISTS files)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${packages}/${file} COPYONLY)
endforeach()

set(Python_EXECUTABLE ${VIDETTE_PYTHON} CACHE FILEPATH "The Python to build the package for")
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 2.4 CONFIG QUIET)
endif()
if(nanobind_FOUND)
  nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE native/module.cpp
                      native/option_rows.cpp native/running_job.cpp)
  target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(_native PRIVATE vidette)
  set_target_properties(_native PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${packages}/vidette
    INSTALL_RPATH "$ORIGIN/../../../../${CMAKE_INSTALL_LIBDIR}")
  vidette_compile_by_folder(_native)
  vidette_optimise_lightly(_native)
  vidette_optimise_lightly(nanobind-static)
  target_compile_options(nanobind-static PRIVATE -w)
  install(TARGETS _native DESTINATION ${packages}/vidette)
else()
  message(WARNING "vidette.run() and clusters will not work: Python's headers or nanobind were not found")
endif()

find_program(GIR_COMPILER NAMES g-ir-compiler gi-compile-repository)
pkg_get_variable(gstreamer_data gstreamer-1.0 datadir)
if(GIR_COMPILER AND EXISTS ${gstreamer_data}/gir-1.0/Gst-1.0.gir)
  set(typelib ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/girepository-1.0/Vidette-1.0.typelib)
  add_custom_command(
    OUTPUT ${typelib}
    COMMAND ${GIR_COMPILER} --includedir ${gstreamer_data}/gir-1.0 -o ${typelib}
            ${CMAKE_CURRENT_SOURCE_DIR}/Vidette-1.0.gir
    DEPENDS Vidette-1.0.gir)
  add_custom_target(vidette_typelib ALL DEPENDS ${typelib})
  install(FILES ${typelib} DESTINATION ${CMAKE_INSTALL_LIBDIR}/girepository-1.0)
else()
  message(WARNING "Python cannot connect to the process-* signals: GStreamer has no introspection")
endif()
