# One libFuzzer program for all targets. It needs clang and the flags that ./run passes.
if(SHAPED_SANITIZE MATCHES "fuzzer-no-link")
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_executable(fuzz ${sources})
  target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  # Coverage of the checks and the mutators would only mislead the search.
  target_compile_options(fuzz PRIVATE -fno-sanitize=fuzzer-no-link)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz shaped_server)
endif()
