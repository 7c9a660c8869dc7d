#include "core/symbolic/polytope.h"

#include <algorithm>
#include <numeric>

namespace rafter::symbolic {
namespace {

constexpr int noVariable = -2;

// The maximum of sign * form over `box`, without the term of `excludedVariable`. Null if unbounded.
std::optional<std::int64_t> computeMaximumInBox(const BoundingBox& box, const AffineExpr& form,
                                                int sign, int excludedVariable = noVariable) {
  std::int64_t sum = multiplyOrThrow(form.constant, sign);
  for (const auto& [variable, coefficient] : form.coefficients) {
    if (variable == excludedVariable) continue;
    const auto found = box.find(variable);
    if (found == box.end()) return std::nullopt;
    const std::int64_t end =
        (coefficient > 0) == (sign > 0) ? found->second.high : found->second.low;
    std::int64_t term = 0;
    if (end == INT64_MAX || end == INT64_MIN ||
        __builtin_mul_overflow(end * sign, coefficient, &term) ||
        __builtin_add_overflow(sum, term, &sum) || sum == INT64_MIN)
      return std::nullopt;
  }
  return sum;
}

// Narrows the box by one constraint; true if that changed it.
bool narrowBox(BoundingBox& box, const AffineExpr& constraint) {
  bool changed = false;
  for (const auto& [variable, coefficient] : constraint.coefficients) {
    const std::optional<std::int64_t> rest = computeMaximumInBox(box, constraint, 1, variable);
    ValueRange& range = box.try_emplace(variable, unbounded).first->second;
    if (!rest) continue;
    const ValueRange before = range;
    const std::int64_t bound = floorDivide(*rest, std::abs(coefficient));
    if (coefficient > 0)
      range.low = std::max(range.low, -bound);
    else
      range.high = std::min(range.high, bound);
    changed = changed || range != before;
  }
  return changed;
}

bool isEmptyBox(const BoundingBox& box) {
  return std::ranges::any_of(box,
                             [](const auto& side) { return side.second.low > side.second.high; });
}

// 2i - 3 >= 0 becomes i - 2 >= 0: the same integer points.
void divideByCommonFactor(AffineExpr& constraint) {
  std::int64_t factor = 0;
  for (const auto& term : constraint.coefficients) factor = std::gcd(factor, term.second);
  if (factor <= 1) return;
  for (auto& term : constraint.coefficients) term.second /= factor;
  constraint.constant = floorDivide(constraint.constant, factor);
}

bool areContradictory(const AffineExpr& a, const AffineExpr& b) {
  return std::ranges::equal(a.coefficients, b.coefficients,
                            [](const auto& x, const auto& y) {
                              return x.first == y.first && x.second == -y.second;
                            }) &&
         addOrThrow(a.constant, b.constant) < 0;
}

Polytope projectOutVariable(const Polytope& polytope, int variable, WorkBudget& budget) {
  Polytope projection;
  for (const AffineExpr& lower : polytope) {
    const std::int64_t lowerCoefficient = lower.coefficient(variable);
    if (lowerCoefficient == 0) projection.push_back(lower);
    if (lowerCoefficient <= 0) continue;
    for (const AffineExpr& upper : polytope) {
      const std::int64_t upperCoefficient = -upper.coefficient(variable);
      if (upperCoefficient <= 0) continue;
      budget.consume();
      const std::int64_t common = std::gcd(lowerCoefficient, upperCoefficient);
      projection.push_back(
          lower.scale(upperCoefficient / common).addScaled(upper, lowerCoefficient / common));
    }
  }
  return projection;
}

} // namespace

Polytope substituteVariable(const Polytope& polytope, int variable, const AffineExpr& value) {
  Polytope result;
  result.reserve(polytope.size());
  for (const AffineExpr& constraint : polytope)
    result.push_back(substituteVariable(constraint, variable, value));
  return result;
}

ValueRange computeRangeInBox(const BoundingBox& box, const AffineExpr& form) {
  const std::optional<std::int64_t> negatedLow = computeMaximumInBox(box, form, -1);
  return {negatedLow ? -*negatedLow : INT64_MIN,
          computeMaximumInBox(box, form, 1).value_or(INT64_MAX)};
}

std::optional<BoundingBox> simplify(Polytope& polytope) {
  BoundingBox box;
  for (AffineExpr& constraint : polytope) {
    divideByCommonFactor(constraint);
    if (constraint.coefficients.empty() && constraint.constant < 0) return std::nullopt;
    if (constraint.coefficients.size() == 1) narrowBox(box, constraint);
  }
  if (isEmptyBox(box)) return std::nullopt;
  std::erase_if(polytope, [&](const AffineExpr& constraint) {
    return constraint.coefficients.size() != 1 && computeRangeInBox(box, constraint).low >= 0;
  });
  std::ranges::sort(polytope, [](const AffineExpr& a, const AffineExpr& b) {
    return a.coefficients == b.coefficients ? a.constant < b.constant
                                            : a.coefficients < b.coefficients;
  });
  const auto redundant = std::ranges::unique(polytope, {}, &AffineExpr::coefficients);
  polytope.erase(redundant.begin(), redundant.end());

  for (std::size_t i = 0; i < polytope.size(); ++i)
    for (std::size_t j = 0; j < i && polytope[i].coefficients.size() > 1; ++j)
      if (areContradictory(polytope[i], polytope[j])) return std::nullopt;

  bool changed = true;
  for (std::size_t round = 0; changed && round <= box.size() + 1; ++round) {
    changed = false;
    for (const AffineExpr& constraint : polytope)
      if (constraint.coefficients.size() > 1) changed = narrowBox(box, constraint) || changed;
    if (isEmptyBox(box)) return std::nullopt;
  }
  return box;
}

std::optional<ValueRange> computeExtremes(const AffineExpr& form, Polytope polytope,
                                          WorkBudget& budget) {
  constexpr int result = -1;
  polytope.push_back(makeVariableForm(result).addScaled(form, -1));
  polytope.push_back(form.addScaled(makeVariableForm(result), -1));
  ValueRange range = unbounded;
  while (const std::optional<BoundingBox> box = simplify(polytope)) {
    const ValueRange& currentRange = box->at(result);
    range = {std::max(range.low, currentRange.low), std::min(range.high, currentRange.high)};
    if (range.low > range.high) break;
    if (box->size() == 1) return range;
    polytope = projectOutVariable(polytope, box->rbegin()->first, budget);
  }
  return std::nullopt;
}

} // namespace rafter::symbolic
