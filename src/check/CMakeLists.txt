target_sources(heddle PRIVATE install.c)

add_library(heddle_debug_info STATIC debug_info.c)
target_link_libraries(heddle_debug_info PUBLIC heddle_base PRIVATE dw)

# The checker itself is linked only into checked programs, so it may use other libraries.
add_library(
  heddle_check SHARED
  areas.c bad_accesses.c checker.c commands.c definedness.c describe.c facts.c finding_json.c
  finding_text.c flags.c host.c host_hooks.c host_libc.c host_mpi.c host_openmp.c host_threads.c
  kernel_access.c kernel_block.c kernel_code.c kernel_order.c kernel_shared.c kernel_values.c
  kernel_waits.c order.c ordinary_memory.c races.c report.c shadow.c sites.c stores.c suppressions.c)
target_link_libraries(heddle_check PRIVATE heddle heddle_ptx heddle_debug_info atomic cjson)
set_target_properties(
  heddle_check
  PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64
             BUILD_WITH_INSTALL_RPATH ON
             INSTALL_RPATH "$ORIGIN;$ORIGIN/../..")
# Their loops over a warp's lanes must become vector code.
set_source_files_properties(kernel_access.c shadow.c stores.c PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(host_libc.c PROPERTIES COMPILE_OPTIONS -fno-builtin)

# OMPT's header lies among clang's own, which must not hide the C compiler's.
execute_process(COMMAND ${HEDDLE_CLANG} -print-resource-dir OUTPUT_VARIABLE clang_resources
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set_source_files_properties(host_openmp.c PROPERTIES COMPILE_OPTIONS
                                                     -idirafter${clang_resources}/include)
