# What finds the SDK holds no absolute path, so it works in the build tree and wherever an
# installation is moved.
include(CMakePackageConfigHelpers)
set(package ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/Vidette)
set(pkgconfig ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/pkgconfig)
file(RELATIVE_PATH prefix_from_libdir /prefix/${CMAKE_INSTALL_LIBDIR} /prefix)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

configure_file(VidetteConfig.cmake.in ${package}/VidetteConfig.cmake @ONLY)
write_basic_package_version_file(${package}/VidetteConfigVersion.cmake COMPATIBILITY SameMinorVersion)

function(vidette_describe name description requires libraries)
  configure_file(vidette.pc.in ${pkgconfig}/${name}.pc @ONLY)
endfunction()
vidette_describe(vidette "Video and audio analytics" "" "-L\${libdir} -Wl,-rpath,\${libdir} -lvidette")
vidette_describe(vidette-gst "Vidette in your own GStreamer pipelines" "vidette gstreamer-1.0" "")
vidette_describe(vidette-module "The headers of a loadable decoder" "" "")

install(DIRECTORY ${package} DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake)
install(DIRECTORY ${pkgconfig} DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME vidette)
install(FILES vidette-nvr.service DESTINATION share/vidette)
