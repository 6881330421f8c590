file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(heddle_cc STATIC ${sources})
target_compile_definitions(heddle_cc PRIVATE HEDDLE_LLVM_TOOLS="${HEDDLE_LLVM_TOOLS}")
target_link_libraries(heddle_cc PUBLIC heddle_base)

add_executable(heddle-cc main.c)
target_link_libraries(heddle-cc PRIVATE heddle_cc)
file(CREATE_LINK ../../../bin/heddle-cc ${HEDDLE_TOOLKIT}/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../../../bin/heddle-cc ${HEDDLE_TOOLKIT}/libexec/heddle-link SYMBOLIC)

add_library(heddle_nvrtc SHARED nvrtc/api.c nvrtc/program.c)
target_link_libraries(heddle_nvrtc PRIVATE heddle_base Threads::Threads)
set_target_properties(heddle_nvrtc PROPERTIES OUTPUT_NAME nvrtc SOVERSION 13
                      LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64)
add_dependencies(heddle_nvrtc heddle-cc)
