set(python python3 -B)
# One rank, with no daemon and no network.
set(mpi_environment OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self)
add_heddle_test(check/reports LABELS check
                COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_reports.py ${HEDDLE})
add_heddle_test(check/overlaps LABELS check
                COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/overlaps.py ${HEDDLE} 300)

function(add_cases name)
  add_heddle_test(check/cases/${name} LABELS check ENVIRONMENT HEDDLE_DEVICES=2 ${mpi_environment}
                  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/run_cases.py ${HEDDLE}
                  ${CMAKE_CURRENT_SOURCE_DIR}/cases/${name}.cu ${ARGN})
endfunction()

foreach(name blocks grids libraries values)
  add_cases(${name})
endforeach()
add_cases(streams -lcuda)
add_cases(first_images -lcuda)
add_cases(host -Xcompiler -fopenmp)
add_cases(devices -Xcompiler -fopenmp)
if(TARGET heddle_mpi)
  add_cases(ranks -ccbin mpicxx)
endif()

# The planted bugs, and the correct programs that synchronise the most.
file(GLOB programs CONFIGURE_DEPENDS ../hazards/*.cu ../conformance/sync/*.cu)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  add_heddle_test(check/${name} LABELS check
                  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/hazard.py ${HEDDLE} ${program})
endforeach()

# Too slow for every run: ninja mutants.
set(subjects basics memory patterns streams sync)
list(TRANSFORM subjects PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/../conformance/)
add_custom_target(mutants USES_TERMINAL
                  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/mutate.py ${HEDDLE} ${subjects})
