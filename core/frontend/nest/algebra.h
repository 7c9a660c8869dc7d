#pragma once

#include "core/symbolic/simplify.h"

// The front end builds every Expr through the simplifier.
namespace rafter::frontend {

using namespace symbolic;
using Op = Expr::Kind;

inline bool dependsOnlyOnSizes(const Expr& expr) { // no induction variable and no Data
  return !containsKind(expr, Op::InductionVariable) && !containsKind(expr, Op::Data);
}

// An induction variable with a negative id is a placeholder for a variable whose recurrence is not
// yet solved.
inline bool containsPlaceholder(const Expr& expr) {
  return containsSymbolIf(expr, [](const Expr& leaf) { return leaf.value < 0; });
}

} // namespace rafter::frontend
