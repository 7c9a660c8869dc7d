rafter_add_tests(
  PRIVATE core_dependence core_frontend
  SOURCES
    dependence_analysis_test.cpp
    parallel_test.cpp
)
