rafter_add_tests(
  PRIVATE core_platform
  SOURCES
    host_info_test.cpp
)
