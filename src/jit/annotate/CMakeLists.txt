add_executable(heddle-annotate accesses.c alignment.c code.c indices.c main.c uses.c variables.c)
target_link_libraries(heddle-annotate PRIVATE heddle_primitives)
set_target_properties(heddle-annotate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/libexec)
