if(WARPWATCH_HAS_CUDA)
  add_subdirectory(programs)
endif()

# warpwatch_benchmark(SOURCE part...): bench-read-speed from data/read_speed.cpp, and so on.
function(warpwatch_benchmark source)
  cmake_path(GET source STEM stem)
  string(REPLACE "_" "-" name bench-${stem})
  add_executable(${name} ${source})
  warpwatch_own_code(${name})
  warpwatch_uses(${name} ${ARGN})
  # Some use the tests' made-up runs and scripted workers.
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/tests)
endfunction()

warpwatch_benchmark(data/read_speed.cpp formats)
warpwatch_benchmark(analysis/compare_files.cpp compare formats)
warpwatch_benchmark(analysis/compare_levels.cpp compare conductor paired protocol)
warpwatch_benchmark(analysis/compare_recorded.cpp compare conductor paired protocol single)
warpwatch_benchmark(analysis/compare_replay.cpp compare conductor paired protocol)
warpwatch_benchmark(analysis/history_replay.cpp history)
warpwatch_benchmark(analysis/history_nights.cpp history)
