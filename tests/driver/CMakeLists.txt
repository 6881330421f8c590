foreach(subject contexts devices graphs memory modules process streams threads)
  add_executable(test_driver_${subject} test_${subject}.c support.c)
  target_link_libraries(test_driver_${subject} PRIVATE heddle_cuda heddle_cudart cmocka)
  add_heddle_test(driver/${subject} COMMAND test_driver_${subject} LABELS driver)
endforeach()

# The threads' test again, on a copy of the library that is built with each sanitizer.
set(sanitizers_address address,undefined)
set(sanitizers_thread thread)
set(shims ${PROJECT_SOURCE_DIR}/src/shims)
foreach(kind address thread)
  set(library heddle_${kind}_sanitized)
  set(flags -fsanitize=${sanitizers_${kind}} -fno-sanitize-recover=all)
  add_library(${library} SHARED $<TARGET_PROPERTY:heddle,SOURCES>)
  target_compile_definitions(${library} PRIVATE $<TARGET_PROPERTY:heddle,COMPILE_DEFINITIONS>)
  target_compile_options(${library} PUBLIC ${flags} -O1 -g1)
  target_link_options(${library} PUBLIC ${flags})
  target_link_libraries(${library} PRIVATE $<TARGET_PROPERTY:heddle,LINK_LIBRARIES>)

  set(test test_driver_threads_${kind})
  add_executable(${test} test_threads.c support.c ${shims}/libcuda.c ${shims}/libcudart.c)
  target_link_libraries(${test} PRIVATE ${library} cmocka)
  add_heddle_test(driver/threads/${kind}-sanitizer COMMAND ${test} 10 LABELS driver)
endforeach()

add_heddle_test(driver/bad_handles LABELS driver COMMAND ${HEDDLE} run -I${PROJECT_SOURCE_DIR}/src
                -lcuda ${CMAKE_CURRENT_SOURCE_DIR}/bad_handles.cu)

add_heddle_test(driver/checked_sharing LABELS driver
                COMMAND ${HEDDLE} check ${CMAKE_CURRENT_SOURCE_DIR}/checked_sharing.cu)
set_tests_properties(driver/checked_sharing PROPERTIES FAIL_REGULAR_EXPRESSION leak)

file(GLOB outputs CONFIGURE_DEPENDS programs/*.out)
foreach(output ${outputs})
  cmake_path(GET output STEM name)
  add_heddle_test(driver/${name} LABELS driver COMMAND ${EXPECT_OUTPUT} ${output} ${HEDDLE} run
                  -lcuda ${CMAKE_CURRENT_SOURCE_DIR}/programs/${name}.cu)
endforeach()
