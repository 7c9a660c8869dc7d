#pragma once

#include "core/symbolic/affine_expr.h"
#include "core/symbolic/evaluate.h"
#include "core/symbolic/value_range.h"

#include <stdexcept>

namespace rafter::symbolic {

// The integer points at which every constraint is at least 0. The loops
// `for (i = 0; i < 100; i++) for (j = 0; j <= i; j++)` are {i, 99 - i, j, i - j}.
using Polytope = std::vector<AffineExpr>;

// Thrown when a computation needs more steps than its WorkBudget allows.
struct ComplexityLimitError : std::runtime_error {
  ComplexityLimitError() : std::runtime_error("the work budget for a closed form is exhausted") {}
};

class WorkBudget {
public:
  explicit WorkBudget(std::int64_t steps) : remainingSteps_(steps) {}
  void consume(std::int64_t steps = 1) {
    checkAvailable(steps);
    remainingSteps_ -= steps;
  }
  void checkAvailable(std::int64_t steps) const {
    if (steps > remainingSteps_) throw ComplexityLimitError();
  }

private:
  std::int64_t remainingSteps_;
};

// Bounds on each variable. INT64_MIN and INT64_MAX mean unbounded.
using BoundingBox = std::map<int, ValueRange>;
inline constexpr ValueRange unbounded{INT64_MIN, INT64_MAX};

Polytope substituteVariable(const Polytope& polytope, int variable, const AffineExpr& value);

ValueRange computeRangeInBox(const BoundingBox& box, const AffineExpr& form);

// Divides out common factors and drops redundant constraints. Returns a bounding box, or null if it
// proves that the polytope is empty.
std::optional<BoundingBox> simplify(Polytope& polytope);

// The range of `form` over the polytope's projection, by Fourier-Motzkin elimination.
std::optional<ValueRange> computeExtremes(const AffineExpr& form, Polytope polytope,
                                          WorkBudget& budget);

} // namespace rafter::symbolic
