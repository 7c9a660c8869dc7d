rafter_add_library(MOC
  PUBLIC ui_lesson ui_run
  PRIVATE core_translation
  SOURCES
    column_picker.cpp
    document_files.cpp
    figures_menu.cpp
    help.cpp
    language.cpp
    launch.cpp
    main_window.cpp
    menus.cpp
    notification_overlay.cpp
    preferences.cpp
)
