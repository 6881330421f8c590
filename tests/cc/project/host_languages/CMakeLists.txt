# CUDA is not among its languages, so the host compiler links.
cmake_minimum_required(VERSION 3.18)
project(Counting LANGUAGES C CXX)

find_package(CUDAToolkit REQUIRED)
add_executable(query ../query.c)
target_link_libraries(query CUDA::cudart_static CUDA::cuda_driver CUDA::cublas CUDA::curand)

find_package(CUDA REQUIRED)
set(CUDA_SEPARABLE_COMPILATION ON)
cuda_add_executable(counting ../main.cu ../counter.cu ../report.c)
cuda_add_cufft_to_target(counting)
