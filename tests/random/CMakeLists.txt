add_library(random_kernels OBJECT control.c emit.c kernel.c main.c memory.c program.c reference.c
            run_kernel.c synchronisation.c values.c)
add_executable(random-test run_streams.c)
target_link_libraries(random-test PRIVATE random_kernels heddle_base heddle_cuda m)
add_dependencies(random-test heddle-jit)

# The same under the checker. Only the stream programs share memory with the host.
set(checked ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/random-test-checked)
add_custom_command(
  OUTPUT ${checked}
  COMMAND heddle-cc --check -O1 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/src -o ${checked}
          ${CMAKE_CURRENT_SOURCE_DIR}/run_streams.c $<TARGET_OBJECTS:random_kernels>
          $<TARGET_FILE:heddle_base> -lcuda
  DEPENDS run_streams.c $<TARGET_OBJECTS:random_kernels> heddle-cc heddle_base heddle_check
          heddle_cuda heddle_cudart
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(random_test_checked ALL DEPENDS ${checked})

function(add_random_test name setting)
  add_heddle_test(random/${name} COMMAND ${ARGN} LABELS random ENVIRONMENT ${setting})
endfunction()

add_random_test(kernels "" random-test kernels 0..39)
add_random_test(kernels/no-shapes HEDDLE_SHAPES=0 random-test kernels 0..19)
add_random_test(kernels/avx2 HEDDLE_ISA=avx2 random-test kernels 20..39)
add_random_test(kernels/two-devices HEDDLE_DEVICES=2 random-test kernels 300..309)
add_random_test(kernels/checked "" ${checked} kernels 0..14)
add_random_test(kernels/on-gpu HEDDLE_DEVICE=gpu random-test kernels 0..199)
add_random_test(streams "" random-test streams 0..99)
add_random_test(streams/one-thread HEDDLE_THREADS=1 random-test streams 100..149)
add_random_test(streams/checked "" ${checked} streams 0..49)
add_random_test(streams/on-gpu HEDDLE_DEVICE=gpu random-test streams 0..199)

# Kernels that once failed.
add_random_test(lock-taken-in-different-rounds "" random-test kernels 164 247)
add_random_test(lock-passed-between-workers "" ${checked} kernels 1723)
