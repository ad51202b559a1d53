# Writes OUTPUT, a C file that holds FILES as the table in http/web.h. Run with `cmake -P`.
set(type_of.html "text/html; charset=utf-8")
set(type_of.css "text/css; charset=utf-8")
set(type_of.js "text/javascript; charset=utf-8")
set(type_of.svg "image/svg+xml")
set(type_of.json "application/json")
set(type_of.mlir "text/plain; charset=utf-8")
set(type_of.ttgir "text/plain; charset=utf-8")

string(REPLACE "|" ";" files "${FILES}")
foreach(file ${files})
  get_filename_component(extension ${file} LAST_EXT)
  string(MAKE_C_IDENTIFIER ${file} name)
  string(REGEX REPLACE "^clients/web/(index\\.html)?" "" path ${file})
  file(READ ${ROOT}/${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"/${path}\", \"${type_of${extension}}\", .headers = WEB_HEADERS,\n"
                     "     .content = {(const char *)${name}, sizeof ${name} - 1}},\n")
endforeach()
file(WRITE ${OUTPUT}
     "#include \"http/web.h\"\n\n${arrays}\nconst Page web_pages[] = {\n${rows}    {0},\n};\n")
