rafter_add_library(MOC
  PUBLIC ui_theme
  SOURCES
    run_controller.cpp
    run_options.cpp
    run_panel.cpp
)
