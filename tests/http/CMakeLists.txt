find_package(CURL REQUIRED)

# What the tests of the program share, here and in ../cli.
add_library(program_helpers STATIC client.c graphs.c process.c)
target_include_directories(program_helpers PUBLIC .)
target_compile_definitions(program_helpers PUBLIC PROGRAM="$<TARGET_FILE:shaped>"
                                                  PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
if(SHAPED_SANITIZE)
  target_compile_definitions(program_helpers PUBLIC SANITIZED)
endif()
target_link_libraries(program_helpers PUBLIC shaped_server cmocka CURL::libcurl)

add_program_tests(http soak.c)
