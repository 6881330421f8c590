# An example that has its output here must print it.
file(GLOB outputs CONFIGURE_DEPENDS *.out)
set(devices_flags -Xcompiler -fopenmp)
set(devices_environment HEDDLE_DEVICES=4)
foreach(output ${outputs})
  cmake_path(GET output STEM name)
  add_heddle_test(examples/${name} LABELS examples COMMAND ${EXPECT_OUTPUT} ${output}
                  ${HEDDLE} run ${PROJECT_SOURCE_DIR}/examples/${name}.cu ${${name}_flags}
                  ENVIRONMENT ${${name}_environment})
endforeach()
