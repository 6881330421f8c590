# The toolkit's include folder. Every header that a program may ask of NVIDIA's toolkit is there, if
# only to refuse: a compiler would otherwise go on to NVIDIA's own, which some systems put in
# /usr/local/include.

set(HEDDLE_SMALL_HEADERS ${PROJECT_BINARY_DIR}/small-headers)

function(write_headers text)
  foreach(name ${ARGN})
    file(CONFIGURE OUTPUT ${HEDDLE_SMALL_HEADERS}/${name} CONTENT "#pragma once\n${text}\n" @ONLY)
  endforeach()
endfunction()

# alias(HEADER OTHER_NAME...)
function(alias header)
  write_headers("#include <${header}>" ${ARGN})
endfunction()

# refuse(SUBJECT HEADER...)
function(refuse subject)
  write_headers("#error \"Heddle does not provide ${subject}\"" ${ARGN})
endfunction()

# closed(LIBRARY HEADERS name... USES name...): many programs include a closed library's header and
# call nothing, so it is refused at the names through which every use begins.
function(closed library)
  cmake_parse_arguments(PARSE_ARGV 1 its "" "" "HEADERS;USES")
  set(text "#include <cuda_runtime.h>")
  set(reason "Heddle does not provide ${library}, a closed library of NVIDIA's")
  foreach(name ${its_USES})
    string(APPEND text "\ntypedef int ${name} __attribute__((unavailable(\"${reason}\")));")
  endforeach()
  list(POP_FRONT its_HEADERS first)
  write_headers("${text}" ${first})
  alias(${first} ${its_HEADERS})
endfunction()

alias(cuda_runtime.h
      common_functions.h cuda_device_runtime_api.h cuda_surface_types.h cuda_texture_types.h
      device_atomic_functions.h device_double_functions.h device_functions.h
      device_launch_parameters.h host_config.h math_functions.h surface_functions.h
      surface_indirect_functions.h texture_fetch_functions.h texture_indirect_functions.h
      sm_11_atomic_functions.h sm_12_atomic_functions.h sm_13_double_functions.h
      sm_20_atomic_functions.h sm_20_intrinsics.h sm_30_intrinsics.h sm_32_atomic_functions.h
      sm_32_intrinsics.h sm_35_atomic_functions.h sm_35_intrinsics.h sm_60_atomic_functions.h
      sm_61_intrinsics.h device_atomic_functions.hpp sm_20_atomic_functions.hpp
      sm_20_intrinsics.hpp sm_30_intrinsics.hpp sm_32_atomic_functions.hpp sm_32_intrinsics.hpp
      sm_60_atomic_functions.hpp sm_61_intrinsics.hpp vector_functions.hpp
      crt/common_functions.h crt/device_double_functions.h crt/device_functions.h
      crt/device_functions.hpp crt/host_config.h crt/host_defines.h crt/math_functions.h
      crt/math_functions.hpp crt/sm_70_rt.h crt/sm_80_rt.h crt/sm_90_rt.h)
alias(cuda_runtime_api.h cuda_profiler_api.h)
alias(cuda.h cudaProfiler.h)
alias(stdint.h cuda_stdint.h)
alias(mma.h crt/mma.h)
alias(cuda_fp16.h cuda_fp16.hpp)
alias(cuda_bf16.h cuda_bf16.hpp)
alias(cuda_fp8.h cuda_fp8.hpp)
alias(cuda_pipeline_primitives.h cuda_pipeline.h cuda_pipeline_helpers.h)
alias(curand_kernel.h
      curand_discrete.h curand_discrete2.h curand_globals.h curand_lognormal.h curand_mrg32k3a.h
      curand_mtgp32.h curand_mtgp32_kernel.h curand_normal.h curand_normal_static.h
      curand_philox4x32_x.h curand_poisson.h curand_precalc.h curand_uniform.h)
foreach(name nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h)
  alias(nvtx3/${name} ${name})
endforeach()

closed(cuBLAS HEADERS cublas_v2.h cublas_api.h cublasXt.h nvblas.h
       USES cublasHandle_t cublasStatus_t cublasCreate cublasXtHandle_t)
closed(cuBLAS HEADERS cublas.h USES cublasStatus cublasInit cublasAlloc)
closed(cuBLASLt HEADERS cublasLt.h USES cublasLtHandle_t cublasLtCreate)
closed(cuDNN HEADERS cudnn.h cudnn_adv.h cudnn_backend.h cudnn_cnn.h cudnn_graph.h cudnn_ops.h
       cudnn_version.h USES cudnnHandle_t cudnnStatus_t cudnnCreate)
closed(cuFFT HEADERS cufft.h cufftXt.h cufftw.h cudalibxt.h
       USES cufftHandle cufftResult cufftCreate cufftPlan1d cufftPlan2d cufftPlan3d cufftPlanMany
       cufftComplex cufftDoubleComplex cufftReal cufftDoubleReal)
closed("cuRAND's host API" HEADERS curand.h
       USES curandGenerator_t curandStatus_t curandCreateGenerator curandCreateGeneratorHost)
closed(cuSOLVER HEADERS cusolverDn.h cusolverSp.h cusolverMg.h cusolverRf.h cusolver_common.h
       cusolverSp_LOWLEVEL_PREVIEW.h USES cusolverStatus_t cusolverDnHandle_t cusolverDnCreate
       cusolverSpHandle_t cusolverSpCreate cusolverMgHandle_t cusolverRfHandle_t)
closed(cuSPARSE HEADERS cusparse.h cusparse_v2.h
       USES cusparseHandle_t cusparseStatus_t cusparseCreate)
closed(NCCL HEADERS nccl.h nccl_device.h
       USES ncclComm_t ncclResult_t ncclCommInitAll ncclCommInitRank)
closed(NPP HEADERS npp.h nppcore.h nppdefs.h nppi.h npps.h
       USES NppStatus NppiSize NppStreamContext Npp8u Npp16u Npp16s Npp32u Npp32s Npp32f Npp64f)
closed(nvJPEG HEADERS nvjpeg.h USES nvjpegHandle_t nvjpegCreateSimple)
closed(NVML HEADERS nvml.h USES nvmlDevice_t nvmlReturn_t nvmlInit)
closed("the stand-alone occupancy calculator" HEADERS cuda_occupancy.h
       USES cudaOccDeviceProp cudaOccFuncAttributes cudaOccResult)

refuse("Direct3D interoperability, as it has no Windows build"
       cuda_d3d9_interop.h cuda_d3d10_interop.h cuda_d3d11_interop.h
       cudaD3D9.h cudaD3D10.h cudaD3D11.h)
refuse("EGL stream interoperability" cuda_egl_interop.h cudaEGL.h cudaEGLTypedefs.h)
refuse("VDPAU interoperability" cuda_vdpau_interop.h cudaVDPAU.h cudaVDPAUTypedefs.h)
refuse("floating-point formats of fewer than eight bits"
       cuda_fp4.h cuda_fp4.hpp cuda_fp6.h cuda_fp6.hpp)
refuse("nvcuda::experimental::awbarrier, which <cuda/barrier> replaced"
       cuda_awbarrier.h cuda_awbarrier_helpers.h)
refuse("the driver's PFN_ types, for which decltype(&cuInit) and the like serve"
       cudaTypedefs.h cudaGLTypedefs.h cudaProfilerTypedefs.h)
refuse("cuRAND's Mersenne Twister" curand_mtgp32_host.h curand_mtgp32dc_p_11213.h)
refuse("NVTX's extensions beyond ranges, marks and names"
       nvtx3/nvToolsExtCounters.h nvtx3/nvToolsExtMem.h nvtx3/nvToolsExtMemCudaRt.h
       nvtx3/nvToolsExtOpenCL.h nvtx3/nvToolsExtPayload.h nvtx3/nvToolsExtSync.h)
refuse("CUPTI, a closed library of NVIDIA's"
       cupti.h cupti_activity.h cupti_callbacks.h cupti_checkpoint.h cupti_events.h cupti_metrics.h
       cupti_pcsampling.h cupti_pmsampling.h cupti_profiler_host.h cupti_profiler_target.h
       cupti_range_profiler.h cupti_result.h cupti_target.h cupti_version.h
       nvperf_cuda_host.h nvperf_host.h nvperf_target.h)
refuse("cuFile, a closed library of NVIDIA's" cufile.h)
refuse("nvJitLink, a closed library of NVIDIA's" nvJitLink.h)
refuse("NVIDIA's closed compiler libraries" nvvm.h nvPTXCompiler.h nvFatbin.h nv_decode.h
       fatbinary_section.h)

# The folder holds links, so that an edit to a header needs no build.
set(headers ${HEDDLE_TOOLKIT}/include)
file(GLOB old_links ${headers}/*)
foreach(link ${old_links})
  if(IS_SYMLINK ${link})
    file(REMOVE ${link})
  endif()
endforeach()
foreach(folder ${HEDDLE_SMALL_HEADERS} ${PROJECT_SOURCE_DIR}/include/cuda)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  foreach(name ${names})
    cmake_path(GET name PARENT_PATH parent)
    file(MAKE_DIRECTORY ${headers}/${parent})
    file(CREATE_LINK ${folder}/${name} ${headers}/${name} SYMBOLIC)
  endforeach()
endforeach()

# Thrust, CUB and libcu++ are the distribution's, unless scripts/install-cccl found newer ones.
file(MAKE_DIRECTORY ${headers}/cccl)
foreach(name cub cuda nv thrust)
  if(NOT EXISTS ${headers}/cccl/${name})
    file(CREATE_LINK /usr/include/${name} ${headers}/cccl/${name} SYMBOLIC)
  endif()
endforeach()
