rafter_add_benchmark(
  PRIVATE core_probe
  SOURCES
    likwid.cpp
    probe_benchmark.cpp
)
add_dependencies(tests_benchmarks_probe rafter-bench)
