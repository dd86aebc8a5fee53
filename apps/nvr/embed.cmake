# Writes the files of FOLDER into the C++ file OUTPUT.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  string(APPEND entries "{\"${name}\", R\"page(${text})page\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"nvr/pages.hpp\"
std::map<std::string, std::string_view> vidette::nvr::pages() { return {${entries}}; }
")
