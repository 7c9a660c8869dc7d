rafter_add_benchmark(
  PRIVATE core_formats
  SOURCES
    files_benchmark.cpp
)
