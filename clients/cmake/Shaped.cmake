# Shape checks and shape headers as build steps. `find_package(shaped)` includes this file; a copy of
# it also works alone, with the program on PATH or in SHAPED_PROGRAM.
#
#   shaped_check(<name> FILES <file or folder>... [EXPECT <name=d0,d1>...] [STRICT] [ALLOW_OPEN] <options>)
#   shaped_reify(<name> FILE <file> [HEADER <name.h>] [SELECT <value>...] <options>)
#
# <options>: [INPUT <name=d0,d1>...] [VALUE <name=expr>...] [BIND <symbol=n>...]
#            [ASSUME <condition>...] [RULES <file>...] [FREEZE_INITIALIZERS] [DEPENDS <file>...]
include_guard(GLOBAL)
cmake_policy(VERSION 3.20)

# Parses the calling function's arguments into arg_*, and sets `program`, `flags` and `depends`.
# Each keyword of `switches` and `lists` is the program's option of the same name.
macro(_shaped_parse switches lists singles files)
  set(all_switches ${switches} FREEZE_INITIALIZERS)
  set(all_lists ${lists} INPUT VALUE BIND ASSUME RULES)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${all_switches}" "${singles}" "${all_lists};${files};DEPENDS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_${files})
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}(${name}) takes ${files} and keywords after its name")
  endif()
  _shaped_make_absolute(arg_${files})
  _shaped_make_absolute(arg_RULES)

  set(flags "")
  foreach(keyword IN LISTS all_switches all_lists)
    string(TOLOWER "--${keyword}" flag)
    string(REPLACE _ - flag "${flag}")
    if(keyword IN_LIST all_lists)
      list(TRANSFORM arg_${keyword} PREPEND "${flag}=" OUTPUT_VARIABLE given)
      list(APPEND flags ${given})
    elseif(arg_${keyword})
      list(APPEND flags ${flag})
    endif()
  endforeach()

  if(TARGET shaped::program AND NOT SHAPED_PROGRAM)
    set(program $<TARGET_FILE:shaped::program>)
  else()
    find_program(SHAPED_PROGRAM shaped REQUIRED)
    set(program "${SHAPED_PROGRAM}")
  endif()
  set(depends "${program}" ${arg_${files}} ${arg_RULES} ${arg_DEPENDS})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.shaped")
  file(MAKE_DIRECTORY "${folder}")
endmacro()

function(_shaped_make_absolute variable)
  set(paths "")
  foreach(path IN LISTS ${variable})
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    list(APPEND paths "${path}")
  endforeach()
  set(${variable} "${paths}" PARENT_SCOPE)
endfunction()

# A target, built by default, that fails while `shaped check` does. It runs when something changed.
function(shaped_check name)
  _shaped_parse("STRICT;ALLOW_OPEN" EXPECT "" FILES)
  foreach(path IN LISTS arg_FILES)
    if(IS_DIRECTORY "${path}")
      file(GLOB_RECURSE inside CONFIGURE_DEPENDS "${path}/*")
      list(APPEND depends ${inside})
    endif()
  endforeach()
  add_custom_command(OUTPUT "${folder}/passed" DEPENDS ${depends}
    COMMAND "${program}" check ${flags} ${arg_FILES}
    COMMAND "${CMAKE_COMMAND}" -E touch "${folder}/passed"
    COMMENT "Checking shapes for ${name}" VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${folder}/passed")
endfunction()

# An interface library whose header, <name>.h by default, defines <name>_shapes().
function(shaped_reify name)
  _shaped_parse("" SELECT HEADER FILE)
  if(NOT arg_HEADER)
    set(arg_HEADER ${name}.h)
  endif()
  set(header "${folder}/${arg_HEADER}")
  cmake_path(GET header PARENT_PATH header_folder)
  string(MAKE_C_IDENTIFIER ${name} prefix)
  # A graph with errors may still be written, and must not pass for a finished step.
  add_custom_command(OUTPUT "${header}" DEPENDS ${depends}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${header_folder}"
    COMMAND "${program}" reify --emit=c --name=${prefix} ${flags} ${arg_FILE} -o "${header}.part"
    COMMAND "${CMAKE_COMMAND}" -E rename "${header}.part" "${header}"
    COMMENT "Generating ${arg_HEADER}" VERBATIM)
  add_library(${name} INTERFACE "${header}")
  target_include_directories(${name} INTERFACE "${folder}")
endfunction()
