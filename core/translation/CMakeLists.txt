find_library(GETTEXTPO_LIBRARY gettextpo REQUIRED)
rafter_add_library(
  PUBLIC core_base
  PRIVATE ${GETTEXTPO_LIBRARY} PkgConfig::Icu
  SOURCES
    languages.cpp
    po_file.cpp
)

# Writes rafter.pot in the build directory, and merges it into each language's file.
file(GLOB language_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/translations/*.po)
set(template ${PROJECT_BINARY_DIR}/rafter.pot)
set(merge_commands "")
foreach(file IN LISTS language_files)
  list(APPEND merge_commands
       COMMAND msgmerge --quiet --update --backup=none --no-wrap --previous ${file} ${template}
       COMMAND msgattrib --no-obsolete --no-wrap --output-file=${file} ${file})
endforeach()
add_custom_target(update-translations
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/write_template.py ${template} ${merge_commands} VERBATIM)
