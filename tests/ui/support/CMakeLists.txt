rafter_add_library(
  PUBLIC ui_window Qt6::Test
  SOURCES
    main_window_driver.cpp
)
