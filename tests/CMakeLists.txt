find_package(cmocka REQUIRED)

# Each test_*.c of the calling folder, and each further file, is a test that runs the real program.
function(add_program_tests label)
  file(GLOB programs CONFIGURE_DEPENDS test_*.c)
  foreach(program ${programs} ${ARGN})
    get_filename_component(name ${program} NAME_WE)
    add_executable(${name} ${program})
    target_link_libraries(${name} program_helpers)
    add_dependencies(${name} shaped)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 600)
  endforeach()
endfunction()

# Each folder with a CMakeLists.txt is one kind of test.
file(GLOB kinds CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(kind ${kinds})
  get_filename_component(folder ${kind} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
