pkg_check_modules(Gmp REQUIRED IMPORTED_TARGET GLOBAL gmpxx)
rafter_add_library(
  PUBLIC core_base
  PRIVATE PkgConfig::Gmp
  SOURCES
    affine_expr.cpp
    affine_segments.cpp
    evaluate.cpp
    intervals.cpp
    point_count.cpp
    polytope.cpp
    polytope_decomposer.cpp
    polytope_decomposer_operators.cpp
    quasi_affine_expr.cpp
    rational_polynomial.cpp
    simplify.cpp
    simplify_polynomial.cpp
)
