
rafter_add_library(
  PUBLIC core_assembly core_document
  SOURCES
    arithmetic.cpp
    bound_gap.cpp
    compiled_code.cpp
    derivation.cpp
    derivation_terms.cpp
    loop_report.cpp
    machine_summary.cpp
    measured.cpp
    rates.cpp
    run_estimate.cpp
    sequence_times.cpp
    verdict.cpp
)
