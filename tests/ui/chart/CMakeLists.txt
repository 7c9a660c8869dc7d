rafter_add_tests(
  PRIVATE ui_chart
  HELPERS rafter-parse
  SOURCES
    export_test.cpp
    layout_test.cpp
    roofline_view_test.cpp
)
