rafter_add_library(
  PUBLIC core_analysis
  SOURCES
    compiled_code_json.cpp
    document.cpp
    fusion.cpp
    measurement.cpp
    measurement_json.cpp
    run_settings.cpp
    scene.cpp
    sequences.cpp
    series_validity.cpp
    series_values.cpp
    stored_message.cpp
)
