rafter_add_tests(
  PRIVATE core_wording
  SOURCES
    custom_machine_test.cpp
    machine_json_test.cpp
    presets_test.cpp
    roofs_test.cpp
)
