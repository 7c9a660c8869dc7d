pkg_check_modules(Gmp REQUIRED IMPORTED_TARGET GLOBAL gmpxx)
rafter_add_library(
  PUBLIC core_machine
  PRIVATE PkgConfig::Gmp
  SOURCES
    array_shapes.cpp
    counts.cpp
    data_conditions.cpp
    default_sizes.cpp
    elements.cpp
    evaluate_expr.cpp
    executions.cpp
    gallery.cpp
    kernel_json.cpp
    lattice/intervals.cpp
    lattice/points.cpp
    lattice/polynomial.cpp
    lattice/polytope.cpp
    lattice/splitter.cpp
    lattice/splitter_operators.cpp
    nest_json.cpp
    operation_mix.cpp
    pseudorandom.cpp
    ranges.cpp
    recognise_stencil.cpp
    references.cpp
    register_arrays.cpp
    size_roles.cpp
    sizes.cpp
    stencil.cpp
    thread_teams.cpp
    times_reached.cpp
    toolchain.cpp
    walk.cpp
    working_rows.cpp
)
