# Each program prints what its calls return, which must be what its .out file holds.
file(GLOB programs CONFIGURE_DEPENDS programs/*.cu)
set(flags_of_per_thread_stream --default-stream per-thread)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  cmake_path(REPLACE_EXTENSION program .out OUTPUT_VARIABLE expected)
  add_heddle_test(runtime/${name} LABELS runtime COMMAND ${EXPECT_OUTPUT} ${expected}
                  ${HEDDLE} run ${flags_of_${name}} ${program} -lcuda)
endforeach()

add_executable(test_c_clients test_c_clients.c)
target_link_libraries(test_c_clients PRIVATE heddle_cuda heddle_cudart_shared cmocka)
add_heddle_test(runtime/c_clients LABELS runtime COMMAND test_c_clients)

add_library(pretend_driver SHARED pretend_driver.c)
set_target_properties(
  pretend_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET default
                            LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/pretend)

foreach(name headers symbols device_choice refused_on_gpu driver_in_path complaints plugin)
  add_heddle_test(runtime/${name} LABELS runtime
                  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cases.sh ${PROJECT_BINARY_DIR} ${name})
endforeach()
