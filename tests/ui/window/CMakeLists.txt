rafter_add_tests(
  PRIVATE tests_ui_support
  HELPERS rafter-parse rafter-bench
  SOURCES
    column_picker_test.cpp
    documents_test.cpp
    exercises_test.cpp
    figures_menu_test.cpp
    first_roofline_test.cpp
    gpu_exercises_test.cpp
    language_test.cpp
    learning_exercises_test.cpp
    random_actions_test.cpp
    translated_text_test.cpp
)
