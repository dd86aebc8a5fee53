# Fetches what package.json lists, and sets WEB_LIBRARIES to its folder if that worked.
set(packages ${CMAKE_CURRENT_LIST_DIR}/package.json)
set(folder ${PROJECT_BINARY_DIR}/web-libraries)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${packages})
file(SHA256 ${packages} digest)
if(NOT EXISTS ${folder}/${digest})
  file(REMOVE_RECURSE ${folder})
  file(COPY ${packages} DESTINATION ${folder})
  execute_process(
    COMMAND npm install --prefix ${folder} --ignore-scripts --no-package-lock --no-audit --no-fund
    RESULT_VARIABLE failure OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failure)
    message(WARNING "The report and the NVR are not built, since npm failed: ${failure}\n${log}")
    return()
  endif()
  file(TOUCH ${folder}/${digest})
endif()
set(WEB_LIBRARIES ${folder}/node_modules)
