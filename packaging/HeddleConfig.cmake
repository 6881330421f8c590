# find_package(Heddle) gives:
#   Heddle::heddle       the patterns, with CUDA's runtime and driver APIs
#   Heddle::cli          the heddle command, for add_test
#   Heddle_TOOLKIT_DIR   the folder that stands in for NVIDIA's toolkit
get_filename_component(_heddle_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(Heddle_TOOLKIT_DIR "${_heddle_prefix}/lib/heddle")

if(NOT TARGET Heddle::heddle)
  add_library(Heddle::heddle SHARED IMPORTED)
  set_target_properties(Heddle::heddle PROPERTIES
    IMPORTED_LOCATION "${_heddle_prefix}/lib/libheddle.so.0"
    INTERFACE_INCLUDE_DIRECTORIES "${_heddle_prefix}/include;${Heddle_TOOLKIT_DIR}/include"
    INTERFACE_LINK_OPTIONS "LINKER:--disable-new-dtags"
    INTERFACE_LINK_LIBRARIES
      "${Heddle_TOOLKIT_DIR}/lib64/libcudart_static.a;${Heddle_TOOLKIT_DIR}/lib64/libcuda.so.1")

  add_executable(Heddle::cli IMPORTED)
  set_target_properties(Heddle::cli PROPERTIES IMPORTED_LOCATION "${_heddle_prefix}/bin/heddle")
endif()
unset(_heddle_prefix)
