rafter_add_benchmark(
  PRIVATE core_pipeline core_frontend
  SOURCES
    loops_benchmark.cpp
)
