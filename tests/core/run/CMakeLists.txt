rafter_add_tests(
  PRIVATE core_run core_frontend
  HELPERS rafter-bench
  SOURCES
    code_inspection_test.cpp
    compiler_test.cpp
    counter_traffic_test.cpp
    cuda_run_test.cpp
    fortran_run_test.cpp
    harness_test.cpp
    python_run_test.cpp
    region_run_test.cpp
    settings_test.cpp
    thread_teams_test.cpp
    timed_run_test.cpp
    work_counting_test.cpp
)

add_library(mock_cuda_driver SHARED mock_cuda_driver.cpp)
set_target_properties(mock_cuda_driver PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/mock_cuda)
# It declares device addresses and events as typed pointers, unlike its callers.
target_compile_options(mock_cuda_driver PRIVATE $<$<CONFIG:Sanitize>:-fno-sanitize=function>)
add_dependencies(tests_core_run mock_cuda_driver)
