rafter_add_library(MOC
  PUBLIC ui_chart
  SOURCES
    machine_editor.cpp
    machine_list_table.cpp
    machine_menu.cpp
    machine_panel.cpp
    machine_picker.cpp
    measurement_panel.cpp
    plateaus_view.cpp
    probe_controller.cpp
    topology_view.cpp
)
