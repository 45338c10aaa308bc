find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Optimising or sanitizing the tests' own code would double the time to build them.
set(test_options -O0 -fno-sanitize=all)
if(WARPWATCH_PRECOMPILE)
  warpwatch_precompile(warpwatch_test_headers <gmock/gmock.h> <rapidcheck/gtest.h>)
  target_link_libraries(warpwatch_test_headers PRIVATE GTest::gmock_main rapidcheck)
  target_compile_options(warpwatch_test_headers PRIVATE ${test_options})
endif()

# warpwatch_tests(FOLDER part...): one test program from the folder's sources, such as test-stats
# from core/stats.
function(warpwatch_tests path)
  cmake_path(GET path FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS ${path}/*.cpp)
  add_executable(test-${folder} ${sources})
  warpwatch_own_code(test-${folder})
  warpwatch_uses(test-${folder} ${ARGN})
  target_link_libraries(test-${folder} PRIVATE GTest::gmock_main rapidcheck)
  target_include_directories(test-${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(test-${folder} PRIVATE ${test_options})
  warpwatch_reuse_headers(test-${folder} warpwatch_test_headers)
  set_target_properties(test-${folder} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(test-${folder} DISCOVERY_MODE PRE_TEST
    PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 120)
endfunction()

add_subdirectory(programs)

# warpwatch_fuzzer(NAME part...): fuzz-NAME from fuzz/NAME.cpp.
function(warpwatch_fuzzer name)
  add_executable(fuzz-${name} fuzz/${name}.cpp)
  warpwatch_own_code(fuzz-${name})
  warpwatch_uses(fuzz-${name} ${ARGN})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

# Only the preset "fuzz" builds them.
if(WARPWATCH_FUZZ)
  warpwatch_fuzzer(formats formats report)
  warpwatch_fuzzer(binaries machine_code trace_data)
endif()

warpwatch_tests(core/config config)
warpwatch_tests(core/git git)
warpwatch_tests(core/model)
warpwatch_tests(core/stats)
warpwatch_tests(gpu/trace_data trace_data device)
warpwatch_tests(data/formats formats)
warpwatch_tests(data/store store)
warpwatch_tests(analysis/compare compare)
warpwatch_tests(analysis/diagnosis diagnosis limits)
warpwatch_tests(analysis/hotspots hotspots)
warpwatch_tests(analysis/machine_code limits machine_code)
warpwatch_tests(measure/adapters adapters conductor)
warpwatch_tests(measure/conductor conductor protocol report single sweep)
warpwatch_tests(measure/paired paired compare conductor protocol single)
warpwatch_tests(measure/profiling profiling compare conductor)
warpwatch_tests(sdk/worker worker device protocol)
add_dependencies(test-worker fake-nvml)
target_compile_definitions(test-worker PRIVATE FAKE_NVML_LIBRARY="$<TARGET_FILE:fake-nvml>")
warpwatch_tests(publish/server server store)
warpwatch_tests(project/ci ci)
warpwatch_tests(project/revisions revisions)
warpwatch_tests(gemm gemm)

if(WARPWATCH_HAS_CUDA)
  set(cubin ${CMAKE_CURRENT_BINARY_DIR}/faults.cubin)
  add_custom_command(OUTPUT ${cubin} DEPENDS programs/faults.cu VERBATIM
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -cubin -arch=sm_90 -lineinfo -DPLANTED
      -ccbin ${CMAKE_CXX_COMPILER} ${CMAKE_CURRENT_SOURCE_DIR}/programs/faults.cu -o ${cubin})
  target_sources(test-trace_data PRIVATE ${cubin})
  target_compile_definitions(test-trace_data PRIVATE FAULTS_CUBIN="${cubin}")
endif()
add_test(NAME "The store's tests pass on PostgreSQL too"
  COMMAND python3 ${PROJECT_SOURCE_DIR}/benchmarks/publish/servers.py $<TARGET_FILE:test-store>)
