# Gives the library shaped::shaped, the program shaped::program, and the functions of Shaped.cmake.
include("${CMAKE_CURRENT_LIST_DIR}/shaped-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Shaped.cmake")
