rafter_add_benchmark(
  PRIVATE core_workspace
  SOURCES
    main.cpp
    measured_points.cpp
    peers.cpp
)
target_compile_definitions(tests_benchmarks_run
  PRIVATE UNTUNED_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
add_dependencies(tests_benchmarks_run rafter-parse rafter-bench)
