rafter_add_tests(
  PRIVATE core_machine
  HELPERS rafter-bench
  SOURCES
    bench_test.cpp
)
