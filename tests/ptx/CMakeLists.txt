add_executable(ptx-forms device.c enumerate.c judge.c main.c model.c model_effect.c
                         model_integer.c model_matrix.c model_real.c operands.c recipes.c)
target_link_libraries(ptx-forms PRIVATE heddle_ptx heddle_cuda mpfr m)
foreach(part 1 2)
  add_heddle_test(ptx/forms-${part} COMMAND ptx-forms check --sample ${part}/2 LABELS ptx)
  add_heddle_test(ptx/replay-${part} LABELS ptx DEPENDS ptx/forms-${part}
                  COMMAND ptx-forms replay ${CMAKE_CURRENT_SOURCE_DIR}/h100.txt --sample ${part}/2)
endforeach()
add_heddle_test(ptx/recording COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/recording $<TARGET_FILE:ptx-forms>
                LABELS ptx)

foreach(subject parser programs)
  add_executable(ptx-${subject} test_${subject}.c)
  target_link_libraries(ptx-${subject} PRIVATE heddle_ptx heddle_cuda cmocka)
  add_heddle_test(ptx/${subject} COMMAND ptx-${subject} LABELS ptx)
endforeach()

# The script `fuzz` links and runs it; here it is only kept compiling.
add_library(ptx-fuzz-target OBJECT fuzz_target.c)
target_compile_definitions(ptx-fuzz-target PRIVATE FUZZ_COMPILER)
target_link_libraries(ptx-fuzz-target PRIVATE heddle_lift)
