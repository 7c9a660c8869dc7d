rafter_add_benchmark(
  PRIVATE core_workspace
  SOURCES
    parse_benchmark.cpp
)
add_dependencies(tests_benchmarks_parse rafter-parse)
