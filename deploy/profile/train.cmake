# Runs TRAINER on GRAPHS. GCC keeps an object's counts beside it, so they are then copied from the
# folder of the COUNTING objects to that of the FINAL ones.
cmake_minimum_required(VERSION 3.20)

file(GLOB_RECURSE stale ${COUNTING}/*.gcda ${FINAL}/*.gcda)
if(stale)
  file(REMOVE ${stale})
endif()

# Some work is refused for some graphs, such as simplifying one with errors, which does no harm.
function(train graph work)
  execute_process(COMMAND ${CMAKE_COMMAND} -E echo ${work} COMMAND ${TRAINER} ${graph} ${ARGN}
                  OUTPUT_QUIET ERROR_QUIET)
endfunction()

# Each graph is repeated to about the same number of bytes, so that all formats weigh alike.
foreach(graph ${GRAPHS})
  file(SIZE ${graph} size)
  math(EXPR often "1 + 400000 / (2000 + ${size})")
  math(EXPR seldom "1 + ${often} / 8")
  train(${graph} "answer ${often}")
  foreach(work overview table convert annotate simplify reify)
    train(${graph} "${work} ${seldom}")
  endforeach()
  train(${graph} "answer ${seldom}" with=sizes,edges,layouts)
  train(${graph} "cost ${seldom}" with=cost)
  train(${graph} "diff ${seldom}" with=cost)
endforeach()

file(COPY ${COUNTING}/ DESTINATION ${FINAL} FILES_MATCHING PATTERN *.gcda)
