# Profile-guided optimisation: the library is built once with counters, run on models/ and the
# examples, and then compiled for the branches that it took. That makes it about a sixth faster.
find_package(cJSON REQUIRED)
find_package(nanopb REQUIRED)

# Otherwise a static function's counts go by its object's path, which differs between the builds.
target_compile_options(libshaped PRIVATE --param=profile-func-internal-id=1)

get_target_property(sources libshaped SOURCES)
add_library(counting_library STATIC EXCLUDE_FROM_ALL ${sources})
foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES INTERFACE_LINK_LIBRARIES
                 POSITION_INDEPENDENT_CODE)
  get_target_property(value libshaped ${property})
  if(value)
    set_property(TARGET counting_library PROPERTY ${property} "${value}")
  endif()
endforeach()
target_compile_options(counting_library PRIVATE -fprofile-generate)

add_executable(trainer EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/bench/library.c)
target_include_directories(trainer PRIVATE ${PROJECT_SOURCE_DIR}/lib/include)
target_link_libraries(trainer counting_library)
target_link_options(trainer PRIVATE -fprofile-generate)
set_target_properties(counting_library trainer PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

file(GLOB graphs CONFIGURE_DEPENDS models/*.onnx ${PROJECT_SOURCE_DIR}/examples/*.json
     ${PROJECT_SOURCE_DIR}/examples/*.mlir ${PROJECT_SOURCE_DIR}/tests/bench/*.ttgir)
set(trained ${CMAKE_CURRENT_BINARY_DIR}/trained)
add_custom_command(OUTPUT ${trained} DEPENDS trainer train.cmake ${graphs}
  COMMAND ${CMAKE_COMMAND} -DTRAINER=$<TARGET_FILE:trainer> "-DGRAPHS=${graphs}"
          -DCOUNTING=${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/counting_library.dir/__/__/lib
          -DFINAL=${PROJECT_BINARY_DIR}/lib/CMakeFiles/libshaped.dir
          -P ${CMAKE_CURRENT_SOURCE_DIR}/train.cmake
  COMMAND ${CMAKE_COMMAND} -E touch ${trained}
  COMMENT "Training the optimiser" VERBATIM)
add_custom_target(profile DEPENDS ${trained})

add_dependencies(libshaped profile)
set_source_files_properties(${sources} TARGET_DIRECTORY libshaped PROPERTIES OBJECT_DEPENDS ${trained})
# Code that training never reaches, or reaches seldom, is still optimised for speed. A longjmp
# leaves counts that do not add up, which GCC is told to correct.
target_compile_options(libshaped PRIVATE
  -fprofile-use -fprofile-partial-training --param=hot-bb-count-ws-permille=1000
  -fprofile-correction -Wno-missing-profile)
