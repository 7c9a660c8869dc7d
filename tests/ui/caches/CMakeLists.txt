rafter_add_tests(
  PRIVATE ui_caches
  HELPERS rafter-parse
  SOURCES
    cache_views_test.cpp
)
