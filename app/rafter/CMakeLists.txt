rafter_add_library(
  PUBLIC core_workspace core_lesson core_translation CLI11::CLI11
  SOURCES
    analysis_json.cpp
    analysis_text.cpp
    analyze_command.cpp
    column_options.cpp
    command_line.cpp
    commands.cpp
    kernels_command.cpp
    loops_command.cpp
    machines_command.cpp
    probe_command.cpp
    run_command.cpp
    shared_options.cpp
    terminal_task_context.cpp
)
target_compile_definitions(app_rafter PUBLIC RAFTER_VERSION="${PROJECT_VERSION}")

rafter_add_program(rafter-gui
  PRIVATE app_rafter ui_window
  SOURCES
    gui_main.cpp
    plot_command.cpp
    plot_options.cpp
    sweep_command.cpp
    sweep_output.cpp
    worksheet_options.cpp
    web_options.cpp
)
rafter_add_program(rafter
  PRIVATE app_rafter
  SOURCES
    main.cpp
)
add_dependencies(rafter rafter-gui rafter-parse rafter-bench)
