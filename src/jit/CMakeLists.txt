find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
foreach(part includedir libdir)
  execute_process(COMMAND ${LLVM_CONFIG} --${part} OUTPUT_VARIABLE llvm_${part}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

target_sources(heddle PRIVATE support.c)

add_library(heddle_primitives STATIC primitives.c)
target_include_directories(heddle_primitives SYSTEM PUBLIC ${llvm_includedir})
target_link_libraries(heddle_primitives PUBLIC heddle_base ${llvm_libdir}/libLLVM-19.so)

add_subdirectory(annotate)
add_subdirectory(lift)
add_subdirectory(widen)

add_executable(heddle-jit main.c)
target_link_libraries(heddle-jit PRIVATE heddle_lift heddle_widen)
set_target_properties(heddle-jit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/libexec)
