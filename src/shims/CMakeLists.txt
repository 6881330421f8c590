# The libraries that programs link by CUDA's names. They find libheddle beside them or two folders up.
add_library(heddle_cuda SHARED libcuda.c)
set_target_properties(heddle_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

# Its link name, libcudart.so, is a linker script that heddle-cc's folder makes.
add_library(heddle_cudart_shared SHARED libcudart.c)
set_target_properties(heddle_cudart_shared PROPERTIES OUTPUT_NAME cudart SUFFIX .so.13)

add_library(heddle_cudart STATIC libcudart.c)

foreach(shim heddle_cuda heddle_cudart_shared heddle_cudart)
  target_link_libraries(${shim} PRIVATE heddle)
  set_target_properties(
    ${shim}
    PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64
               ARCHIVE_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/lib64
               BUILD_WITH_INSTALL_RPATH ON
               INSTALL_RPATH "$ORIGIN;$ORIGIN/../..")
endforeach()

# A program that was linked with NVIDIA's libcudart.so.13 asks for symbols of that version.
target_link_options(heddle_cudart_shared PRIVATE LINKER:--default-symver)
