rafter_add_tests(
  PRIVATE core_symbolic
  SOURCES
    expr_test.cpp
)
