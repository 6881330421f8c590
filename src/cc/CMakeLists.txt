add_library(heddle_cc STATIC build.c cache.c compile.c device_link.c flag_remedies.c float_casts.c
            host_code.c lambda_names.c launches.c link.c lower.c managed.c mend.c messages.c options.c
            passes.c pipeline.c pointer_casts.c prelude.c ptx_output.c remedies.c source_edit.c
            source_text.c static_variables.c words.c)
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
