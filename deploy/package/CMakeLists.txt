# What `cmake --install` and `cpack` deliver.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shaped)

# The library is installed as a shared one, which hides its inner names and its use of LTO.
set_target_properties(libshaped PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(libshaped PRIVATE -fno-semantic-interposition)
add_library(shared_library SHARED $<TARGET_OBJECTS:libshaped>)
set_target_properties(shared_library PROPERTIES
  OUTPUT_NAME shaped EXPORT_NAME shaped VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINKER_LANGUAGE C
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(shared_library INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(shared_library PRIVATE libshaped)
target_link_options(shared_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)

set_target_properties(shaped PROPERTIES EXPORT_NAME program)
install(TARGETS shaped shared_library EXPORT shaped-targets)
install(FILES ${PROJECT_SOURCE_DIR}/lib/include/shaped.h TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/schemas ${PROJECT_SOURCE_DIR}/examples
        DESTINATION ${CMAKE_INSTALL_DATADIR}/shaped)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(FILES ../shaped.service DESTINATION lib/systemd/system)

# Both descriptions of the library find it from their own place, so the tree can move.
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(shaped.pc.in shaped.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shaped.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
write_basic_package_version_file(shaped-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT shaped-targets NAMESPACE shaped:: DESTINATION ${package_folder})
install(FILES shaped-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/shaped-config-version.cmake
              ${PROJECT_SOURCE_DIR}/clients/cmake/Shaped.cmake DESTINATION ${package_folder})

function(install_from_help kind name destination)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${output} DEPENDS shaped from_help.sh from_help.awk
    COMMAND sh from_help.sh $<TARGET_FILE:shaped> ${kind} ${output}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  add_custom_target(${kind}_help ALL DEPENDS ${output})
  install(FILES ${output} DESTINATION ${destination})
endfunction()
install_from_help(man shaped.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_from_help(bash shaped.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install_from_help(fish shaped.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install_from_help(zsh _shaped ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
# Debian's zsh looks elsewhere for what packages install.
install(CODE "if(CMAKE_INSTALL_PREFIX STREQUAL /usr)
  file(INSTALL \"${CMAKE_CURRENT_BINARY_DIR}/_shaped\" DESTINATION /usr/share/zsh/vendor-completions)
endif()")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The shaped project")
set(CPACK_PACKAGE_DESCRIPTION "A daemon, a command and a C library that read ONNX, MLIR and JSON graphs,
and give each value's shape as a formula.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
