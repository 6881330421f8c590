# The device math library, as bitcode that heddle-cc links into each program.
# A function takes its caller's treatment of subnormal numbers: hence "dynamic", and no reflection.
set(flags -x cuda -std=c++17 -O2 --cuda-device-only --cuda-gpu-arch=sm_75 --cuda-feature=+ptx78
    --cuda-path=${CMAKE_CURRENT_BINARY_DIR} -nocudainc -nocudalib -nostdinc -fno-math-errno
    -ffp-contract=off -fno-slp-vectorize -Xclang -fdenormal-fp-math-f32=dynamic -Wall -Wextra
    -Xclang -no-enable-noundef-analysis -mllvm -nvvm-reflect-enable=false
    -I${PROJECT_SOURCE_DIR}/include/cuda)
file(GLOB headers *.h ${PROJECT_SOURCE_DIR}/include/cuda/host_defines.h
     ${PROJECT_SOURCE_DIR}/include/cuda/crt/math_table.h
     ${PROJECT_SOURCE_DIR}/include/cuda/crt/flushing.h
     ${PROJECT_SOURCE_DIR}/include/cuda/crt/float_intrinsics.h)

foreach(library heddle_math heddle_fast_math)
  set(bitcode ${HEDDLE_TOOLKIT}/nvvm/libdevice/${library}.bc)
  add_custom_command(
    OUTPUT ${bitcode}
    COMMAND ${HEDDLE_CLANG} ${flags} -emit-llvm -S ${CMAKE_CURRENT_SOURCE_DIR}/${library}.cu
            -o ${library}.ll
    # This module flag must not differ from a program's, which depends on -ftz.
    COMMAND sed -i s/nvvm-reflect-ftz/heddle-unused-ftz/ ${library}.ll
    COMMAND ${HEDDLE_LLVM_TOOLS}/llvm-as ${library}.ll -o ${bitcode}
    DEPENDS ${library}.cu ${headers}
    VERBATIM)
  list(APPEND libraries ${bitcode})
endforeach()
add_custom_target(heddle_math ALL DEPENDS ${libraries})
