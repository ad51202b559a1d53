find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)

# Debian ships llhttp as three source files.
find_path(LLHTTP_SOURCE_DIR llhttp.c PATHS /usr /usr/local PATH_SUFFIXES share/llhttp REQUIRED)
find_path(LLHTTP_INCLUDE_DIR llhttp.h PATHS /usr /usr/local PATH_SUFFIXES share/include/llhttp
          REQUIRED)
add_library(llhttp STATIC ${LLHTTP_SOURCE_DIR}/llhttp.c ${LLHTTP_SOURCE_DIR}/api.c
                          ${LLHTTP_SOURCE_DIR}/http.c)
target_include_directories(llhttp SYSTEM PUBLIC ${LLHTTP_INCLUDE_DIR})
target_compile_definitions(llhttp PUBLIC LLHTTP_STRICT_MODE=1)

# The page and its examples are part of the program.
file(GLOB web_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/clients/web/* ${PROJECT_SOURCE_DIR}/examples/*)
list(FILTER web_files INCLUDE REGEX
     "^clients/web/[a-z]+\\.(html|css|js|svg)$|^examples/[a-z_0-9]+\\.(json|mlir|ttgir)$")
list(JOIN web_files "|" web_list)
list(TRANSFORM web_files PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(
  OUTPUT web_pages.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${web_list} -DOUTPUT=web_pages.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/http/embed.cmake
  DEPENDS ${web_files} http/embed.cmake
  COMMENT "Embedding the page"
  VERBATIM)

# Everything but main() is a library, for tests and fuzz targets to link.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(shaped_server STATIC ${sources} web_pages.c)
target_compile_options(shaped_server PUBLIC ${SHAPED_WARNINGS})
target_compile_definitions(shaped_server PUBLIC _DEFAULT_SOURCE)
target_include_directories(shaped_server PUBLIC .)
target_link_libraries(shaped_server PUBLIC libshaped llhttp PkgConfig::libuv ZLIB::ZLIB
                                           Threads::Threads)

add_executable(shaped main.c)
target_link_libraries(shaped PRIVATE shaped_server)
set_target_properties(shaped PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
