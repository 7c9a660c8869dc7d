rafter_add_benchmark(
  PRIVATE ui_chart core_formats
  SOURCES
    chart_benchmark.cpp
)
target_compile_definitions(tests_benchmarks_chart PRIVATE
  PEER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/roofline.py")
add_dependencies(tests_benchmarks_chart rafter)
