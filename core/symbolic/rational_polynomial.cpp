#include "core/symbolic/rational_polynomial.h"

namespace rafter::symbolic {
namespace {

// Row k contains the coefficients of 1^k + 2^k + ... + x^k, by power of x (Faulhaber). Each row is
// the integral of the one before, times k, plus the multiple of x that makes it 1 at x = 1.
std::vector<std::vector<mpq_class>> computePowerSumCoefficients(std::size_t rowCount) {
  std::vector<std::vector<mpq_class>> sums{{0, 1}};
  for (unsigned long k = 1; k < rowCount; ++k) {
    std::vector<mpq_class> row{0, 1};
    for (unsigned long power = 1; power <= k; ++power) {
      row.emplace_back(sums.back()[power] * k / (power + 1));
      row[1] -= row.back();
    }
    sums.push_back(std::move(row));
  }
  return sums;
}

mpz_class toBigInteger(std::int64_t value) {
  // GMP takes `long`, which has 32 bits on Windows.
  mpz_class big = static_cast<long>(value >> 32);
  big <<= 32;
  return big + static_cast<unsigned long>(value & 0xFFFF'FFFF);
}

RationalPolynomial evaluateHorner(std::vector<RationalPolynomial> byPower,
                                  const AffineExpr& value) {
  if (byPower.empty()) return {};
  const RationalPolynomial x = toRationalPolynomial(value);
  for (std::size_t power = byPower.size() - 1; power > 0; --power)
    byPower[power - 1].addProduct(byPower[power], x);
  return std::move(byPower.front());
}

} // namespace

RationalPolynomial toRationalPolynomial(const AffineExpr& form) {
  RationalPolynomial result;
  if (form.constant != 0) result.terms[{}] = toBigInteger(form.constant);
  for (const auto& [variable, coefficient] : form.coefficients)
    result.terms[{variable}] = toBigInteger(coefficient);
  return result;
}

RationalPolynomial substituteVariable(const RationalPolynomial& polynomial, int variable,
                                      const AffineExpr& value) {
  return evaluateHorner(polynomial.groupByPower(variable), value);
}

RationalPolynomial sumOverRange(const RationalPolynomial& polynomial, int variable,
                                const AffineExpr& first, const AffineExpr& last) {
  const std::vector<RationalPolynomial> byPower = polynomial.groupByPower(variable);
  RationalPolynomial sum;
  if (byPower.size() <= 1) {
    sum.addProduct(polynomial, toRationalPolynomial(addOffset(last.addScaled(first, -1), 1)));
    return sum;
  }
  const std::vector<std::vector<mpq_class>> powerSums = computePowerSumCoefficients(byPower.size());
  std::vector<RationalPolynomial> prefixSum(byPower.size() + 1);
  for (std::size_t k = 0; k < byPower.size(); ++k)
    for (std::size_t power = 1; power <= k + 1; ++power)
      prefixSum[power].addScaled(byPower[k], powerSums[k][power]);
  sum = evaluateHorner(prefixSum, last);
  sum.addScaled(evaluateHorner(std::move(prefixSum), addOffset(first, -1)), -1);
  return sum;
}

} // namespace rafter::symbolic
