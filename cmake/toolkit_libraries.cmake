# The libraries that linkers and build systems expect of a CUDA toolkit.

set(libraries ${HEDDLE_TOOLKIT}/lib64)

# Linker scripts, so that -lcudart alone brings all that a program needs, wherever it stands on the
# command line. clang's OpenMP code needs libomp even when GCC does the link.
set(scripts libcudart.so libcudart_static.a)
foreach(name ${scripts})
  file(CONFIGURE OUTPUT ${libraries}/${name} CONTENT "/* GNU ld script */
EXTERN(cudaMalloc)
INPUT(libheddle_cudart.a ../../libheddle.so.0 AS_NEEDED(-l:libomp.so.5))
")
endforeach()

# Build files name these, used or not, and Heddle has nothing to put in them. The headers refuse a
# program that does use a closed library.
set(empty cublas cublasLt cudadevrt cufft cufftw culibos cupti curand cusolver cusparse nvToolsExt)
list(TRANSFORM empty REPLACE ".+" "lib\\0.a")
foreach(name ${empty})
  file(CONFIGURE OUTPUT ${libraries}/${name} CONTENT "!<arch>\n")
endforeach()

file(MAKE_DIRECTORY ${libraries}/stubs ${HEDDLE_TOOLKIT}/lib)
file(CREATE_LINK ../libcuda.so.1 ${libraries}/stubs/libcuda.so SYMBOLIC)
# For programs to which a build system gives this folder alone as their run path.
file(CREATE_LINK ../../libheddle.so.0 ${libraries}/libheddle.so.0 SYMBOLIC)

# The folder that `heddle env` has GCC search. If that were lib64 itself, CMake would take it for one
# of the system's, leave it out of run paths, and link libcudart_static.a under -Bstatic.
foreach(name ${scripts} ${empty} libheddle_cudart.a libcuda.so libnvrtc.so)
  file(CREATE_LINK ../lib64/${name} ${HEDDLE_TOOLKIT}/lib/${name} SYMBOLIC)
endforeach()
