rafter_add_tests(
  PRIVATE core_lesson core_workspace
  HELPERS rafter-parse
  SOURCES
    exercises_test.cpp
    library_test.cpp
    numeric_question_test.cpp
    placeholders_test.cpp
    quiz_test.cpp
    steps_test.cpp
    web_page_data_test.cpp
    worksheet_test.cpp
)
