rafter_add_tests(
  PRIVATE tests_ui_support
  HELPERS rafter-bench
  SOURCES
    measuring_test.cpp
    panel_test.cpp
)
