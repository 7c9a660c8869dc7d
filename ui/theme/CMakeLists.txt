rafter_add_library(MOC
  PUBLIC core_workspace Qt6::Widgets
  SOURCES
    apply_theme.cpp
    detail_page.cpp
    integer_spin_box.cpp
    pane_splitter.cpp
    style.cpp
    translate.cpp
    widget_locale.cpp
    widgets.cpp
)
