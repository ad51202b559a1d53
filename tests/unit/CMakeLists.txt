# Each test_*.c is one cmocka program; the other files here are what they share.
file(GLOB programs CONFIGURE_DEPENDS test_*.c)
file(GLOB helpers CONFIGURE_DEPENDS *.c)
list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")

add_library(unit_helpers STATIC ${helpers})
target_include_directories(unit_helpers PUBLIC . ${PROJECT_SOURCE_DIR}/lib)
target_compile_definitions(unit_helpers PUBLIC PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
target_compile_options(unit_helpers PUBLIC ${SHAPED_WARNINGS})
target_link_libraries(unit_helpers PUBLIC libshaped cmocka)

foreach(program ${programs})
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  target_link_libraries(${name} unit_helpers)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# The library once more, calling test_large_inputs back in each basic block, so that it can count them.
get_target_property(library_sources libshaped SOURCES)
add_library(counted_library OBJECT ${library_sources})
target_compile_options(counted_library PRIVATE -O0 -g0 -fno-sanitize=all -fsanitize-coverage=trace-pc)
target_compile_definitions(counted_library PRIVATE $<TARGET_PROPERTY:libshaped,COMPILE_DEFINITIONS>)
target_include_directories(counted_library PRIVATE $<TARGET_PROPERTY:libshaped,INCLUDE_DIRECTORIES>)
target_link_libraries(test_large_inputs counted_library)
