# Each directory is one Google Benchmark program, built by the target `benchmarks` and never by CTest.
find_package(benchmark REQUIRED)
add_custom_target(benchmarks)

# rafter_add_benchmark(PRIVATE libraries... SOURCES files...)
function(rafter_add_benchmark)
  rafter_get_target_name(target)
  rafter_add_program(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE benchmark::benchmark)
  set_target_properties(${target} PROPERTIES
    EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(benchmarks ${target})
endfunction()

rafter_add_modules(chart commands count files loops parse probe run traffic web window)
