rafter_add_library(
  PUBLIC core_base
  SOURCES
    custom_machine.cpp
    display_names.cpp
    fpga_profile.cpp
    levels.cpp
    machine_json.cpp
    migration.cpp
    presets.cpp
    roofs.cpp
    topology_layout.cpp
)
