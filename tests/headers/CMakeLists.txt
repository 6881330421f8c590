set(here ${CMAKE_CURRENT_SOURCE_DIR})

foreach(name prelude definitions narrow_floats groups matrices textures overloads cccl)
  add_heddle_test(headers/${name} COMMAND ${HEDDLE} run ${here}/${name}.cu LABELS headers)
endforeach()
add_heddle_test(headers/fast_math LABELS headers
                COMMAND ${HEDDLE} run --use_fast_math ${here}/fast_math.cu)

# Older architectures lack instructions, for which the headers have code of their own.
foreach(name prelude narrow_floats)
  add_heddle_test(headers/${name}/sm_75 LABELS headers
                  COMMAND ${HEDDLE} run -arch=sm_75 ${here}/${name}.cu)
endforeach()

add_heddle_test(headers/host_only LABELS headers
                COMMAND ${EXPECT_OUTPUT} ${here}/host_only.out ${HEDDLE} run ${here}/host_only.cpp)
add_heddle_test(headers/compiling LABELS headers
                COMMAND ${here}/compiling $<TARGET_FILE:heddle-cc>)
