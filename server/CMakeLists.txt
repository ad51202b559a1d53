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

# Everything but main() is a library, for tests and fuzz targets to link.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(shaped_server STATIC ${sources})
target_compile_options(shaped_server PUBLIC ${SHAPED_WARNINGS})
target_compile_definitions(shaped_server PUBLIC _DEFAULT_SOURCE)
target_include_directories(shaped_server PUBLIC .)
target_link_libraries(shaped_server PUBLIC libshaped llhttp PkgConfig::libuv ZLIB::ZLIB
                                           Threads::Threads)

add_executable(shaped main.c)
target_link_libraries(shaped PRIVATE shaped_server)
set_target_properties(shaped PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
