find_package(cJSON REQUIRED)
find_package(nanopb REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(libshaped STATIC ${sources})
set_target_properties(libshaped PROPERTIES OUTPUT_NAME shaped)
target_compile_options(libshaped PRIVATE ${SHAPED_WARNINGS})
target_compile_definitions(libshaped PRIVATE SHAPED_VERSION="${PROJECT_VERSION}")
target_include_directories(libshaped
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE . ${XXHASH_INCLUDE_DIR})
target_link_libraries(libshaped PUBLIC cjson nanopb::protobuf-nanopb-static m)

# In the build that is meant for use: call memcpy and memcmp without a jump through the PLT, and
# clear small structs without x86's `rep stos`, which is slow to start.
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  include(CheckCCompilerFlag)
  check_c_compiler_flag(-mstringop-strategy=libcall HAS_STRINGOP_STRATEGY)
  target_compile_options(libshaped PRIVATE
    -fno-plt $<$<BOOL:${HAS_STRINGOP_STRATEGY}>:-mstringop-strategy=libcall>)
endif()
