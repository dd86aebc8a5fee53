# The files go where share/ is installed from.
foreach(file vidette/__init__.py vidette/callback.py gi/overrides/Vidette.py)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/vidette/python/${file} COPYONLY)
endforeach()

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
