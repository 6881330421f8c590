foreach(program fast_paths long_kernel)
  add_heddle_test(widen/${program} COMMAND ${HEDDLE} run ${CMAKE_CURRENT_SOURCE_DIR}/${program}.cu
                  LABELS widen)
endforeach()

find_program(FILECHECK FileCheck-19 REQUIRED)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/shapes.cu)
set(ptx ${CMAKE_CURRENT_BINARY_DIR}/shapes.ptx)
add_heddle_test(widen/shapes.ptx COMMAND $<TARGET_FILE:heddle-cc> -ptx ${source} -o ${ptx} LABELS widen)
set_tests_properties(widen/shapes.ptx PROPERTIES FIXTURES_SETUP shapes)
foreach(case contiguous:256,1,1 rows:16,16,1 moving_pointer:128,1,1 local_array:100,1,1
             records:64,1,1 shuffles:64,1,1 columns:8,32,1)
  string(REPLACE ":" ";" kernel_and_block ${case})
  list(GET kernel_and_block 0 kernel)
  add_heddle_test(widen/shape/${kernel} LABELS widen
                  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/match $<TARGET_FILE:heddle-jit> ${FILECHECK}
                          ${source} ${ptx} ${kernel_and_block})
  set_tests_properties(widen/shape/${kernel} PROPERTIES FIXTURES_REQUIRED shapes)
endforeach()

# Or long_kernel would test nothing of its own.
add_heddle_test(widen/long_kernel/is-cut LABELS widen
                COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/is-cut $<TARGET_FILE:heddle-cc> $<TARGET_FILE:heddle-jit>)
