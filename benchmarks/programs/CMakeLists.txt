warpwatch_program(known-times known_times.cu)
warpwatch_program(hundred-cases hundred_cases.cu)
warpwatch_program(kernel-suite kernel_suite.cu)
add_executable(back-to-back back_to_back.cu)
foreach(name edits-before edits-after)
  add_executable(${name} edits.cu)
  target_compile_options(${name} PRIVATE -lineinfo)
endforeach()
target_compile_definitions(edits-after PRIVATE EDITED)

# The same source, copied to another directory and built there.
foreach(file kernel_suite.cu mixed_suite.cu cases.cuh kernels.cuh)
  configure_file(${file} twin/${file} COPYONLY)
endforeach()
warpwatch_program(kernel-suite-twin ${CMAKE_CURRENT_BINARY_DIR}/twin/kernel_suite.cu)
warpwatch_program(mixed-suite mixed_suite.cu)
warpwatch_program(mixed-suite-twin ${CMAKE_CURRENT_BINARY_DIR}/twin/mixed_suite.cu)

warpwatch_program(many-cases many_cases.cu)
warpwatch_program(many-cases-edited many_cases.cu)
target_compile_definitions(many-cases-edited PRIVATE EDITED)

# The same source with three edits, each of which slows one case.
warpwatch_program(kernel-suite-edited kernel_suite.cu)
target_compile_definitions(kernel-suite-edited PRIVATE EDITED)

# What find_package(warpwatch) finds, for the sample project. Packed, since bin/ travels.
set(library ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/library.tar.xz)
file(GLOB headers ${PROJECT_SOURCE_DIR}/include/warpwatch/*)
add_custom_command(OUTPUT ${library} DEPENDS ${WARPWATCH_LIBRARY_PARTS} ${headers} VERBATIM
  COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component library --prefix prefix
  COMMAND ${CMAKE_COMMAND} -E chdir prefix ${CMAKE_COMMAND} -E tar cJf ${library} .)
add_custom_target(packed-library ALL DEPENDS ${library})

find_package(nvbench QUIET)
if(nvbench_FOUND)
  add_executable(nvbench-suite nvbench_suite.cu)
  target_link_libraries(nvbench-suite PRIVATE nvbench::main)
endif()
