#pragma once

#include <algorithm>
#include <compare>
#include <iterator>
#include <map>
#include <vector>

namespace rafter::symbolic {

// A sparse multivariate polynomial. `Ring` defines the types Factor and Coefficient, and
//
//   compare(a, b)                     a total order on factors
//   multiplyAdd(sum, a, b)            sum += a * b
//   checkSize(degree, termCount)      may throw, to limit expansion
//
// There are two rings. Point counting needs exact rationals of any size (rational_polynomial.h).
// The simplifier needs subexpressions as factors, 64-bit coefficients and size limits, so that
// parsing stays fast on any input (simplify_polynomial.cpp).
template <typename Ring> struct Polynomial {
  using Factor = Ring::Factor;
  using Coefficient = Ring::Coefficient;
  using Monomial = std::vector<Factor>; // sorted; i^2 j is {i, i, j}

  struct MonomialOrder { // by descending degree, then lexicographic
    bool operator()(const Monomial& a, const Monomial& b) const {
      if (a.size() != b.size()) return a.size() > b.size();
      return std::is_lt(std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(),
                                                               b.end(), Ring::compare));
    }
  };
  std::map<Monomial, Coefficient, MonomialOrder> terms; // no coefficient is zero

  Coefficient getConstantTerm() const {
    const auto term = terms.find(Monomial{});
    return term == terms.end() ? Coefficient(0) : term->second;
  }

  void addTerm(Monomial monomial, const Coefficient& coefficient, const Coefficient& scale) {
    const auto term = terms.try_emplace(std::move(monomial)).first;
    Ring::multiplyAdd(term->second, coefficient, scale);
    Ring::checkSize(term->first.size(), terms.size());
    if (term->second == 0) terms.erase(term);
  }

  void addScaled(const Polynomial& other, const Coefficient& scale) {
    for (const auto& [monomial, coefficient] : other.terms) addTerm(monomial, coefficient, scale);
  }

  void addProduct(const Polynomial& left, const Polynomial& right) {
    // NOLINTNEXTLINE(modernize-use-nullptr): an ordering is compared with the literal 0
    const auto isLess = [](const Factor& a, const Factor& b) { return Ring::compare(a, b) < 0; };
    for (const auto& [rightMonomial, rightCoefficient] : right.terms)
      for (const auto& [leftMonomial, leftCoefficient] : left.terms) {
        Monomial product;
        product.reserve(leftMonomial.size() + rightMonomial.size());
        std::ranges::merge(leftMonomial, rightMonomial, std::back_inserter(product), isLess);
        addTerm(std::move(product), leftCoefficient, rightCoefficient);
      }
  }

  // Element k of the result is the coefficient of variable^k.
  std::vector<Polynomial> groupByPower(const Factor& variable) const {
    std::vector<Polynomial> byPower;
    for (const auto& [monomial, coefficient] : terms) {
      Monomial otherFactors = monomial;
      const std::size_t power = std::erase(otherFactors, variable);
      byPower.resize(std::max(byPower.size(), power + 1));
      byPower[power].terms.emplace(std::move(otherFactors), coefficient);
    }
    return byPower;
  }
};

} // namespace rafter::symbolic
