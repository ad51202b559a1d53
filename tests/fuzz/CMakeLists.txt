# One libFuzzer program for all targets. It builds only with clang and the flags that ./run passes,
# and is declared always, so that clang-tidy and editors know its sources.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(fuzz EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR}/lib)
# Coverage of the checks and the mutators would only mislead the search.
target_compile_options(fuzz PRIVATE -fno-sanitize=fuzzer-no-link)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz shaped_server)
