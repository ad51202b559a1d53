file(GLOB programs CONFIGURE_DEPENDS test_*.c)
foreach(program ${programs})
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  target_link_libraries(${name} program_helpers)
  add_dependencies(${name} shaped)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS editor TIMEOUT 600)
endforeach()

find_program(NEOVIM nvim)
if(NEOVIM)
  add_test(NAME neovim COMMAND ${NEOVIM} --headless --clean -n -c "luafile tests/editor/neovim.lua"
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(neovim PROPERTIES LABELS editor TIMEOUT 120
    ENVIRONMENT "PATH=${PROJECT_BINARY_DIR}:$ENV{PATH};XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}")
endif()
