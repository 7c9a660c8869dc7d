rafter_add_tests(
  PRIVATE ui_run
  HELPERS rafter-parse rafter-bench
  SOURCES
    run_panel_test.cpp
)
