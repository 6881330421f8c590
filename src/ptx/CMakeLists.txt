add_library(heddle_ptx STATIC calls.c constants.c declarations.c forms.c instructions.c lexer.c
                              module.c symbols.c variables.c)
target_link_libraries(heddle_ptx PUBLIC heddle_base)
target_link_libraries(heddle PRIVATE heddle_ptx)
