# Writes the files of FOLDER, and the libraries that they import from LIBRARIES, into the C++ file
# OUTPUT.
macro(embed name)
  # A browser cannot import by a package's name without an inline map, which the page's policy bars.
  string(REGEX REPLACE "(from ?|import\\()\"(preact|preact/hooks|chart.js/auto)\""
         "\\1\"/lib/\\2\"" text "${text}")
  string(REPLACE "\"/lib/preact\"" "\"./preact.js\"" text "${text}")
  string(REPLACE "\"/lib/preact/hooks\"" "\"./preact-hooks.js\"" text "${text}")
  string(REPLACE "\"/lib/chart.js/auto\"" "\"./chart.js\"" text "${text}")
  string(APPEND entries "{\"${name}\", R\"page(${text})page\"},\n")
endmacro()

macro(read_library script licence)
  file(READ ${LIBRARIES}/${licence} notice)
  file(READ ${LIBRARIES}/${script} text)
  string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" text "/*\n${notice}*/\n${text}")
endmacro()

file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
foreach(page IN LISTS names)
  file(READ ${FOLDER}/${page} text)
  embed(${page})
endforeach()
read_library(preact/dist/preact.module.js preact/LICENSE)
embed(preact.js)
read_library(preact/hooks/dist/hooks.module.js preact/LICENSE)
embed(preact-hooks.js)
read_library(chart.js/dist/chart.umd.min.js chart.js/LICENSE.md)
string(APPEND text "\nexport default globalThis.Chart;\n")
embed(chart.js)

file(WRITE ${OUTPUT} "#include \"nvr/pages.hpp\"
std::map<std::string, std::string_view> vidette::nvr::pages() { return {${entries}}; }
")
