rafter_add_benchmark(
  PRIVATE core_analysis core_frontend Qt6::Core
  SOURCES
    cachegrind_benchmark.cpp
    traffic_benchmark.cpp
)
