# The libraries that linkers and build systems expect of a CUDA toolkit.

# Linker scripts, so that -lcudart alone brings all that a program needs, wherever it stands on the
# command line. clang's OpenMP code needs libomp even when GCC does the link.
foreach(name libcudart.so libcudart_static.a)
  file(REMOVE ${HEDDLE_TOOLKIT}/lib64/${name})
  file(WRITE ${HEDDLE_TOOLKIT}/lib64/${name}
       "/* GNU ld script */\n"
       "EXTERN(cudaMalloc)\n"
       "INPUT(libheddle_cudart.a ../../libheddle.so.0 AS_NEEDED(-l:libomp.so.5))\n")
endforeach()

# Build files name these, and Heddle has nothing to put in them.
foreach(name libcudadevrt.a libculibos.a libnvToolsExt.a)
  file(WRITE ${HEDDLE_TOOLKIT}/lib64/${name} "!<arch>\n")
endforeach()

file(MAKE_DIRECTORY ${HEDDLE_TOOLKIT}/lib64/stubs)
file(CREATE_LINK ../libcuda.so.1 ${HEDDLE_TOOLKIT}/lib64/stubs/libcuda.so SYMBOLIC)
