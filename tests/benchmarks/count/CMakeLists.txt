rafter_add_benchmark(
  PRIVATE core_frontend
  SOURCES
    count_benchmark.cpp
)
