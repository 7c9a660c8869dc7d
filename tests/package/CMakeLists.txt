add_test(NAME tests_package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved_installation.sh ${PROJECT_BINARY_DIR})
set_tests_properties(tests_package PROPERTIES ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}")

# Here too, so that warnings and linters reach it.
add_executable(tests_package_example example/main.cpp)
target_link_libraries(tests_package_example PRIVATE Rafter::core)

add_test(NAME tests_skips COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_skips_test.sh)
add_test(NAME tests_toolchain COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/toolchain_test.sh)
