rafter_add_tests(
  PRIVATE core_figure core_frontend
  SOURCES
    accelerators_test.cpp
    axes_test.cpp
    code_kernels_test.cpp
    diagram_test.cpp
    figure_test.cpp
    line_break_test.cpp
    series_test.cpp
    table_test.cpp
)
