warpwatch_part(device LIBRARIES warpwatch_boost_math warpwatch_xxhash)
target_link_libraries(warpwatch_device PRIVATE Threads::Threads)

if(NOT WARPWATCH_HAS_CUDA)
  target_sources(warpwatch_device PRIVATE cuda/absent.cpp)
  return()
endif()

# The kernels are loaded through the driver, so that a benchmark needs no particular CUDA runtime.
set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin)
add_custom_command(OUTPUT ${fatbin}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -arch=all-major -std=c++17
    -Wno-deprecated-gpu-targets -ccbin ${CMAKE_CXX_COMPILER}
    -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
    ${CMAKE_CURRENT_SOURCE_DIR}/cuda/kernels.cu -o ${fatbin}
  DEPENDS cuda/kernels.cu fill.hpp ${PROJECT_SOURCE_DIR}/include/warpwatch/buffer.hpp
  VERBATIM)
set_source_files_properties(cuda/fatbin.cpp PROPERTIES
  OBJECT_DEPENDS ${fatbin} COMPILE_DEFINITIONS WARPWATCH_FATBIN="${fatbin}")

target_sources(warpwatch_device PRIVATE
  cuda/cuda_device.cpp cuda/cupti_tracer.cpp cuda/fatbin.cpp cuda/graphs.cpp
  cuda/kernel_names.cpp cuda/launch_watch.cpp cuda/libraries.cpp cuda/properties.cpp)
target_include_directories(warpwatch_device SYSTEM PRIVATE
  ${CUDAToolkit_INCLUDE_DIRS} ${WARPWATCH_CUPTI_DIR})
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
set(WARPWATCH_TOOLKIT_DIR ${toolkit} CACHE PATH "A toolkit in which to look for CUPTI at run time")
target_compile_definitions(warpwatch_device PRIVATE WARPWATCH_TOOLKIT_DIR="${WARPWATCH_TOOLKIT_DIR}")
