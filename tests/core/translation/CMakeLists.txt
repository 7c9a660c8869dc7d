rafter_add_tests(
  PRIVATE core_translation
  SOURCES
    completeness_test.cpp
    locale_test.cpp
)
