rafter_add_tests(
  PRIVATE tests_ui_support
  HELPERS rafter-parse
  SOURCES
    export_dialog_test.cpp
    handouts_test.cpp
    legibility_test.cpp
    presentation_window_test.cpp
    presenter_view_test.cpp
    printed_pages_test.cpp
    steps_panel_test.cpp
)
