rafter_add_tests(
  PRIVATE core_formats
  HELPERS rafter
  SOURCES
    analyze_command_test.cpp
    kernels_command_test.cpp
    locale_option_test.cpp
    loops_command_test.cpp
    machines_command_test.cpp
    output_options_test.cpp
    plot_command_test.cpp
    probe_command_test.cpp
    run_command_test.cpp
    sweep_command_test.cpp
    worksheet_command_test.cpp
)
