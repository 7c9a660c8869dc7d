rafter_add_library(
  PUBLIC core_base core_translation Qt6::Test Qt6::Widgets
  SOURCES
    program.cpp
    test.cpp
)
target_compile_definitions(tests_support PRIVATE RAFTER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
