#include "core/symbolic/point_count.h"

#include "core/symbolic/rational_polynomial.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace rafter::symbolic {
namespace {

mpq_class sumWeights(Polytope polytope, const RationalPolynomial& weight, WorkBudget& budget);

struct VariableBounds {
  std::vector<AffineExpr> lower; // variable >= each
  std::vector<AffineExpr> upper;
  Polytope others;
};

// The variable's coefficients must all be 1 or -1.
VariableBounds getVariableBounds(const Polytope& polytope, int variable) {
  VariableBounds bounds;
  for (const AffineExpr& constraint : polytope) {
    const std::int64_t sign = constraint.coefficient(variable);
    if (sign == 0)
      bounds.others.push_back(constraint);
    else
      (sign > 0 ? bounds.lower : bounds.upper)
          .push_back(substituteVariable(constraint, variable, {}).scale(-sign));
  }
  return bounds;
}

// Ties go to the earlier bound, so that the parts do not overlap.
void addTightestBoundConstraints(Polytope& part, const std::vector<AffineExpr>& bounds,
                                 std::size_t chosen, int sign) {
  for (std::size_t i = 0; i < bounds.size(); ++i)
    if (i != chosen)
      part.push_back(
          addOffset(bounds[chosen].addScaled(bounds[i], -1).scale(sign), i < chosen ? -1 : 0));
}

mpq_class sumOverVariable(int variable, const Polytope& polytope, const RationalPolynomial& weight,
                          WorkBudget& budget) {
  const VariableBounds bounds = getVariableBounds(polytope, variable);
  mpq_class total;
  for (std::size_t low = 0; low < bounds.lower.size(); ++low)
    for (std::size_t high = 0; high < bounds.upper.size(); ++high) {
      Polytope part = bounds.others;
      part.push_back(bounds.upper[high].addScaled(bounds.lower[low], -1));
      addTightestBoundConstraints(part, bounds.lower, low, 1);
      addTightestBoundConstraints(part, bounds.upper, high, -1);
      total +=
          sumWeights(std::move(part),
                     sumOverRange(weight, variable, bounds.lower[low], bounds.upper[high]), budget);
    }
  return total;
}

// Finds a variable that two opposite constraints fix, and its value.
std::optional<std::pair<int, AffineExpr>> findEqualityConstraint(const Polytope& polytope) {
  for (std::size_t i = 0; i < polytope.size(); ++i)
    for (std::size_t j = 0; j < i; ++j) {
      if (polytope[i].constant != -polytope[j].constant || polytope[i] != polytope[j].scale(-1))
        continue;
      for (const auto& [variable, sign] : polytope[i].coefficients)
        if (std::abs(sign) == 1)
          return std::pair{variable, substituteVariable(polytope[i], variable, {}).scale(-sign)};
    }
  return std::nullopt;
}

// For each other variable, the number of residue classes it must be split into for `variable` to
// have integer bounds.
std::map<int, std::int64_t> computeModuli(const Polytope& polytope, int variable) {
  std::map<int, std::int64_t> moduli;
  for (const AffineExpr& constraint : polytope) {
    const std::int64_t divisor = std::abs(constraint.coefficient(variable));
    if (divisor <= 1) continue;
    for (const auto& [other, coefficient] : constraint.coefficients) {
      const std::int64_t needed = divisor / std::gcd(divisor, coefficient);
      if (needed == 1) continue;
      std::int64_t& modulus = moduli.try_emplace(other, 1).first->second;
      if (__builtin_mul_overflow(modulus / std::gcd(modulus, needed), needed, &modulus))
        modulus = INT64_MAX;
    }
  }
  return moduli;
}

struct EliminationStep {
  enum class Kind : std::uint8_t { SumOut, SplitResidues, Enumerate };
  Kind kind = Kind::SumOut;
  int variable = 0;
  std::int64_t parts = 0;
  double cost = 1e300;
};

EliminationStep selectCheapestStep(const Polytope& polytope, const BoundingBox& box) {
  EliminationStep best;
  const auto consider = [&best](const EliminationStep& step) {
    if (step.cost <= best.cost) best = step; // ties go to the innermost variable
  };
  for (const auto& [variable, range] : box) {
    std::int64_t lower = 0;
    std::int64_t upper = 0;
    for (const AffineExpr& constraint : polytope) {
      lower += constraint.coefficient(variable) > 0 ? 1 : 0;
      upper += constraint.coefficient(variable) < 0 ? 1 : 0;
    }
    const std::int64_t values = countValues(range);
    consider({EliminationStep::Kind::Enumerate, variable, values, static_cast<double>(values)});
    EliminationStep step{EliminationStep::Kind::SumOut, variable, lower * upper,
                         static_cast<double>(lower * upper)};
    for (const auto& [other, modulus] : computeModuli(polytope, variable))
      step = {EliminationStep::Kind::SplitResidues, other, modulus,
              step.cost * static_cast<double>(modulus)};
    consider(step);
  }
  return best;
}

mpq_class sumWeights(Polytope polytope, const RationalPolynomial& weight, WorkBudget& budget) {
  budget.consume(1 + std::ssize(weight.terms) / 4);
  const std::optional<BoundingBox> box = simplify(polytope);
  if (!box) return 0;
  if (polytope.empty()) return weight.getConstantTerm();
  const auto sumWeightsAt = [&](int variable, const AffineExpr& value) {
    return sumWeights(substituteVariable(polytope, variable, value),
                      substituteVariable(weight, variable, value), budget);
  };
  if (const auto equality = findEqualityConstraint(polytope))
    return sumWeightsAt(equality->first, equality->second);

  const EliminationStep step = selectCheapestStep(polytope, *box);
  budget.checkAvailable(step.parts);
  if (step.kind == EliminationStep::Kind::SumOut)
    return sumOverVariable(step.variable, polytope, weight, budget);
  mpq_class total;
  for (std::int64_t part = 0; part < step.parts; ++part)
    total += sumWeightsAt(step.variable, step.kind == EliminationStep::Kind::SplitResidues
                                             ? AffineExpr{part, {{step.variable, step.parts}}}
                                             : AffineExpr{box->at(step.variable).low + part, {}});
  return total;
}

// Removes and returns the constraints that are connected to the last one by shared variables.
Polytope extractConnectedComponent(Polytope& polytope) {
  Polytope component;
  std::set<int> variables;
  const auto sharesVariable = [&](const AffineExpr& constraint) {
    return std::ranges::any_of(constraint.coefficients,
                               [&](const auto& term) { return variables.contains(term.first); });
  };
  for (auto next = polytope.end() - 1; next != polytope.end();
       next = std::ranges::find_if(polytope, sharesVariable)) {
    for (const auto& term : next->coefficients) variables.insert(term.first);
    component.push_back(std::move(*next));
    polytope.erase(next);
  }
  return component;
}

} // namespace

std::optional<std::uint64_t> countIntegerPoints(const std::vector<Polytope>& polytopes,
                                                WorkBudget& budget) {
  mpq_class total;
  for (Polytope rest : polytopes) {
    mpq_class product = 1;
    while (!rest.empty() && product != 0)
      product *= sumWeights(extractConnectedComponent(rest), toRationalPolynomial({1, {}}), budget);
    total += product;
  }
  if (mpz_sizeinbase(total.get_num_mpz_t(), 2) > 64) return std::nullopt;
  std::uint64_t points = 0;
  mpz_export(&points, nullptr, 1, sizeof points, 0, 0, total.get_num_mpz_t());
  return points;
}

} // namespace rafter::symbolic
