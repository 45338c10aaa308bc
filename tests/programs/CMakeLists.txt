# Benchmark programs for the end-to-end tests.
warpwatch_program(host-cases host_cases.cpp)
warpwatch_program(host-sweep host_sweep.cpp)
warpwatch_program(manual-cases manual_cases.cpp)
set_target_properties(host-cases host-sweep manual-cases PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(WARPWATCH_PYTHON)
  warpwatch_c_library(simulated simulated_library.cpp)
  target_compile_options(simulated PRIVATE -O0)
  set_target_properties(simulated PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()

# These go to bin/, which is all that a GPU machine needs.
if(WARPWATCH_HAS_CUDA)
  warpwatch_program(gpu-sides gpu_sides.cu)
  warpwatch_program(gpu-sweep gpu_sweep.cu)
  warpwatch_program(gpu-graphs gpu_graphs.cu)
  warpwatch_program(gpu-modules gpu_modules.cu)
  target_link_libraries(gpu-modules PRIVATE ${CMAKE_DL_LIBS})
  warpwatch_program(gpu-cases gpu_cases.cu gpu_debug.cu)
  target_link_libraries(gpu-cases PRIVATE ${CMAKE_DL_LIBS})
  set_source_files_properties(gpu_debug.cu PROPERTIES COMPILE_OPTIONS -G)

  # Programs that know nothing of warpwatch, to be traced and profiled.
  add_executable(plain-program plain_program.cu)
  target_link_libraries(plain-program PRIVATE ${CMAKE_DL_LIBS})
  add_executable(trace-sides trace_sides.cu)
  foreach(name faults-absent faults-planted)
    add_executable(${name} faults.cu)
    target_compile_options(${name} PRIVATE -lineinfo)
  endforeach()
  target_compile_definitions(faults-planted PRIVATE PLANTED)

  # It has the driver's name, so that the injected library finds it once a program has loaded it.
  add_library(fake-cuda SHARED fake_cuda.cpp)
  warpwatch_own_code(fake-cuda)
  target_include_directories(fake-cuda SYSTEM PRIVATE
    ${CUDAToolkit_INCLUDE_DIRS} ${WARPWATCH_CUPTI_DIR})
  target_link_libraries(fake-cuda PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(fake-cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake-cuda)
endif()

add_library(fake-nvml MODULE fake_nvml.cpp)
set_target_properties(fake-nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake-nvml)
