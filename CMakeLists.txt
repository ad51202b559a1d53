cmake_minimum_required(VERSION 3.20)
project(shaped VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Exact symbolic shapes for ML and kernel graphs")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(SHAPED_TESTS "Build the tests" OFF)
option(SHAPED_PYTHON "Build the Python package" OFF)
option(SHAPED_PROFILE "Optimise a release build by a training run, which takes twice as long" ON)
option(SHAPED_WERROR "Treat compiler warnings as errors" OFF)
set(SHAPED_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_POSIX_C_SOURCE=200809L)

# Table rows leave out the columns they do not use.
set(SHAPED_WARNINGS -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-missing-field-initializers $<$<BOOL:${SHAPED_WERROR}>:-Werror>)
if(SHAPED_SANITIZE)
  add_compile_options(-fsanitize=${SHAPED_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SHAPED_SANITIZE})
endif()

# Rules are short calls across files, so inlining at link time matters. Tests link too often for it.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT SHAPED_TESTS AND NOT SHAPED_SANITIZE)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()

add_subdirectory(lib)
add_subdirectory(server)

add_executable(bench_library EXCLUDE_FROM_ALL tests/bench/library.c)
target_compile_options(bench_library PRIVATE ${SHAPED_WARNINGS})
target_link_libraries(bench_library libshaped)
if(SHAPED_PYTHON)
  add_subdirectory(clients/python)
endif()
if(SHAPED_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(NOT SHAPED_SANITIZE AND NOT SKBUILD)
  add_subdirectory(deploy/package)
endif()
if(SHAPED_PROFILE AND CMAKE_INTERPROCEDURAL_OPTIMIZATION AND NOT CMAKE_CROSSCOMPILING
   AND NOT CMAKE_CONFIGURATION_TYPES
   AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 10)
  add_subdirectory(deploy/profile)
endif()
