# The test puts examples/attention.json beside this file.
cmake_minimum_required(VERSION 3.20)
project(buffers C)
find_package(shaped REQUIRED)
set(LONGEST 512 CACHE STRING "The longest sequence that the model must take")

shaped_check(models FILES attention.json ASSUME "seq <= ${LONGEST}" EXPECT "keys=batch,2,past + seq,12")
shaped_reify(attention FILE attention.json HEADER shapes/attention.h)

add_executable(buffers main.c)
target_link_libraries(buffers attention)
