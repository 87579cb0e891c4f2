# Writes OUTPUT, a C++ file whose function NAME gives each of FILES, under the name that kernels
# include it by.

set(rows "")
foreach(file IN LISTS FILES)
  string(REGEX REPLACE "^.*/prelude/(std/|function/)?" "" name ${file})
  string(REGEX REPLACE "^.*/runtime/contract/" "jitrun/" name ${name})
  string(REGEX REPLACE "^/.*/include/" "" name ${name})
  set(functions_only false)
  if(file MATCHES "/prelude/function/")
    set(functions_only true)
  endif()
  file(READ ${file} text)
  string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\", ${functions_only}},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"frontend/prelude.h\"

namespace jitrun::frontend {

static constexpr EmbeddedHeader headers[] = {
${rows}};

std::span<const EmbeddedHeader> ${NAME}() { return headers; }

}  // namespace jitrun::frontend
")
