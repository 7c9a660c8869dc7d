pkg_check_modules(Icu REQUIRED IMPORTED_TARGET GLOBAL icu-i18n icu-uc)
rafter_add_library(
  PUBLIC core_base
  PRIVATE PkgConfig::Icu
  SOURCES
    decode.cpp
    display_width.cpp
)
