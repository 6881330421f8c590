find_program(HEDDLE_MPIRUN mpirun)
if(NOT TARGET heddle_mpi OR NOT HEDDLE_MPIRUN)
  add_heddle_test(mpi/needs-open-mpi LABELS mpi COMMAND sh -c "exit 77")
  return()
endif()

add_executable(test_patterns_mpi ranks_test.c ../support.c)
target_link_libraries(test_patterns_mpi PRIVATE heddle_mpi heddle_cudart cmocka m)
add_executable(test_patterns_mpi_memory memory_test.c)
target_link_libraries(test_patterns_mpi_memory PRIVATE heddle_mpi heddle_cudart)
add_executable(example_heat_mpi ${PROJECT_SOURCE_DIR}/examples/heat_mpi.c)
target_link_libraries(example_heat_mpi PRIVATE heddle_mpi heddle_cudart)

# More ranks than cores, on this machine alone, and maybe as root in a container.
set(mpirun ${HEDDLE_MPIRUN} --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1
           --mca btl self,vader --mca btl_vader_single_copy_mechanism none
           --mca mpi_yield_when_idle 1 -n)
foreach(ranks 1 2 3 4)
  add_heddle_test(mpi/heat/${ranks} LABELS mpi examples COMMAND ${EXPECT_OUTPUT}
                  ${CMAKE_CURRENT_SOURCE_DIR}/heat.out ${mpirun} ${ranks}
                  $<TARGET_FILE:example_heat_mpi>)
endforeach()
foreach(ranks 1 4)
  add_heddle_test(mpi/patterns/${ranks} LABELS mpi COMMAND ${mpirun} ${ranks}
                  $<TARGET_FILE:test_patterns_mpi> ENVIRONMENT HEDDLE_DEVICES=2)
endforeach()
add_heddle_test(mpi/memory LABELS mpi COMMAND ${mpirun} 4 $<TARGET_FILE:test_patterns_mpi_memory>)
add_heddle_test(mpi/patterns/gpu LABELS mpi COMMAND ${mpirun} 2 $<TARGET_FILE:test_patterns_mpi>
                ENVIRONMENT HEDDLE_DEVICE=gpu)
