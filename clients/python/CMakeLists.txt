# The Python package, as the install component `python`: its sources, the library as an extension
# module, the program, and the shared libraries that those two need.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

set_target_properties(libshaped shaped_server llhttp PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(libshaped PRIVATE -fno-semantic-interposition)
add_library(python_module MODULE native/module.c native/analysis.c native/request.c)
target_include_directories(python_module SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_link_libraries(python_module PRIVATE shaped_server)
target_link_options(python_module PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(python_module PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                                               C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/libs)

set(component COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY src/shaped DESTINATION . ${component} PATTERN __pycache__ EXCLUDE)
install(TARGETS python_module DESTINATION shaped ${component})
install(TARGETS shaped DESTINATION shaped/bin ${component})

# A wheel cannot hold links, so each library is copied under the name that the loader asks for.
function(install_libraries destination)
  install(CODE "
    file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:shaped> RESOLVED_DEPENDENCIES_VAR libraries
         PRE_EXCLUDE_REGEXES [[^(ld-linux|lib(c|m|dl|rt|pthread)\\.so)]])
    cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE folder)
    cmake_path(APPEND folder [[${destination}]])
    file(MAKE_DIRECTORY \${folder})
    foreach(library \${libraries})
      cmake_path(GET library FILENAME name)
      file(COPY_FILE \${library} \${folder}/\${name})
    endforeach()" ${component})
endfunction()
install_libraries(shaped/libs)

# The command is the program itself, since a script around it would take longer than most analyses.
if(SKBUILD)
  set_target_properties(shaped PROPERTIES INSTALL_RPATH "$ORIGIN/../libs;$ORIGIN/../lib/shaped-client")
  install(TARGETS shaped DESTINATION ${SKBUILD_SCRIPTS_DIR} ${component})
  install_libraries(${SKBUILD_DATA_DIR}/lib/shaped-client)
endif()
