rafter_add_benchmark(
  PRIVATE core_base Qt6::Core
  SOURCES
    commands_benchmark.cpp
)
