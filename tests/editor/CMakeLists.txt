add_program_tests(editor)
target_link_options(test_lsp_threads PRIVATE LINKER:--wrap=document_analyze)

find_program(NEOVIM nvim)
if(NEOVIM)
  add_test(NAME neovim COMMAND ${NEOVIM} --headless --clean -n -c "luafile tests/editor/neovim.lua"
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(neovim PROPERTIES LABELS editor TIMEOUT 120
    ENVIRONMENT "PATH=${PROJECT_BINARY_DIR}:$ENV{PATH};XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}")
endif()
