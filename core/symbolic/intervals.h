#pragma once

#include "core/symbolic/polytope.h"

namespace rafter::symbolic {

// Interval arithmetic: a range that encloses an expression's values, given a range for each
// induction variable. With i in [2, 3], i * i - i lies in [4, 9] - [2, 3] = [1, 7].
struct IntervalEvaluator {
  const SizeValues& sizes;
  ValueRange dataRange;
  BoundingBox inductionRanges;

  ValueRange evaluate(const Expr& expr) const;
  ValueRange evaluate(const AffineExpr& form) const;                  // exact
  std::optional<bool> evaluateCondition(const Expr& condition) const; // null if undecided
};

} // namespace rafter::symbolic
