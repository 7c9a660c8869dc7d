pkg_check_modules(HarfBuzzSubset REQUIRED IMPORTED_TARGET GLOBAL harfbuzz-subset)
rafter_add_library(MOC
  PUBLIC ui_theme
  PRIVATE Qt6::Charts Qt6::Svg PkgConfig::HarfBuzzSubset
  SOURCES
    animation_setting.cpp
    drawings.cpp
    embedded_font.cpp
    export.cpp
    paint/display_list_painter.cpp
    paint/glyphs.cpp
    paint/grid.cpp
    paint/style_mapping.cpp
    roofline_view.cpp
    view/commands.cpp
    view/context_menu.cpp
    view/drag.cpp
    view/figure_animator.cpp
    view/input_handler.cpp
    view/note_editor.cpp
    view/readout.cpp
    view_actions.cpp
)
