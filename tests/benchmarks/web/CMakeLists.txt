rafter_add_benchmark(
  PRIVATE core_lesson Qt6::Core
  SOURCES
    web_benchmark.cpp
)
