cmake_minimum_required(VERSION 3.25)
project(Heddle VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

# The build tree is laid out like an installation, so that programs find each other the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# Run paths come before LD_LIBRARY_PATH, where containers put NVIDIA's libcuda.so.1.
add_link_options(LINKER:--disable-new-dtags)
# What stands in for NVIDIA's toolkit has a folder of its own, so that it shadows nothing.
set(HEDDLE_TOOLKIT ${PROJECT_BINARY_DIR}/lib/heddle)
file(MAKE_DIRECTORY ${HEDDLE_TOOLKIT}/bin ${HEDDLE_TOOLKIT}/lib64 ${HEDDLE_TOOLKIT}/libexec
     ${HEDDLE_TOOLKIT}/nvvm/libdevice ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/heddle ${PROJECT_BINARY_DIR}/include/heddle SYMBOLIC)
find_program(HEDDLE_CLANG clang-19 REQUIRED)
file(REAL_PATH ${HEDDLE_CLANG} clang_file)
cmake_path(GET clang_file PARENT_PATH HEDDLE_LLVM_TOOLS)

add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
add_compile_definitions(_GNU_SOURCE HEDDLE_VERSION="${PROJECT_VERSION}")
include_directories(src include include/cuda)
find_package(Threads REQUIRED)

# All state lives in this library; each folder adds its own sources to it.
add_library(heddle SHARED)
set_target_properties(heddle PROPERTIES SOVERSION 0 LINKER_LANGUAGE C)
target_link_libraries(heddle PRIVATE heddle_base Threads::Threads m)
target_link_options(heddle PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

foreach(folder base api math ptx jit engine check driver trace dispatch runtime shims cc patterns cli)
  add_subdirectory(src/${folder})
endforeach()

# All that users run, which is less than half of a whole build: the rest is tests.
add_custom_target(product)
function(add_to_product folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  list(REMOVE_ITEM targets product)
  add_dependencies(product heddle ${targets})
  foreach(subfolder ${subfolders})
    add_to_product(${subfolder})
  endforeach()
endfunction()
add_to_product(${PROJECT_SOURCE_DIR})

include(cmake/toolkit_headers.cmake)
include(cmake/toolkit_libraries.cmake)
add_subdirectory(packaging)
add_subdirectory(bench EXCLUDE_FROM_ALL)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
