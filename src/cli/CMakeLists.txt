file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpwatch ${sources})
warpwatch_own_code(warpwatch)
target_compile_definitions(warpwatch PRIVATE WARPWATCH_VERSION="${PROJECT_VERSION}")
target_link_options(warpwatch PRIVATE LINKER:--gc-sections)
target_link_libraries(warpwatch PRIVATE
  warpwatch_adapters
  warpwatch_args
  warpwatch_ci
  warpwatch_clocks
  warpwatch_compare
  warpwatch_conductor
  warpwatch_duel
  warpwatch_config
  warpwatch_formats
  warpwatch_git
  warpwatch_gpu
  warpwatch_history
  warpwatch_hotspots
  warpwatch_http
  warpwatch_init
  warpwatch_model
  warpwatch_os
  warpwatch_pprof
  warpwatch_profile
  warpwatch_recording
  warpwatch_report
  warpwatch_revisions
  warpwatch_server
  warpwatch_shards
  warpwatch_site
  warpwatch_store
)
if(WARPWATCH_HAS_CUDA)
  add_dependencies(warpwatch warpwatch-inject)
endif()
install(TARGETS warpwatch)
