rafter_add_library(
  PUBLIC core_figure core_formats
  SOURCES
    answer_fields.cpp
    grade_intervals.cpp
    grading.cpp
    library.cpp
    numeric_question.cpp
    placeholder_reference.cpp
    placeholder_values.cpp
    placeholders.cpp
    quiz.cpp
    step_export.cpp
    steps.cpp
    web_sliders.cpp
    worksheet/variant_space.cpp
)
