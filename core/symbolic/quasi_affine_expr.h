#pragma once

#include "core/symbolic/expr.h"

#include <span>

// An address, trip count or condition with the sizes substituted:
//
//   constant + sum of coefficient * induction variable + sum of coefficient * call(operands)
//
// a[(i + 1) % 100] on doubles at address 4096 is 4096 + 8 * Remainder(1 + i, 100). Along one loop
// it is piecewise affine: from i = 10 this one is 4184, and increases by 8 for 89 iterations.
//
// This is the form that the cache simulator evaluates in its inner loop. Unlike AffineExpr, its
// terms are contiguous, and evaluation wraps and does not trap: it also runs where a guard is
// false.
namespace rafter::symbolic {

struct AffineSegment {
  std::int64_t value = 0;
  std::int64_t slope = 0;
  std::int64_t length = INT64_MAX; // the iterations for which `value` and `slope` are valid
};

struct QuasiAffineExpr {
  struct AffineTerm {
    int loop = 0;
    std::int64_t coefficient = 0;
    bool operator==(const AffineTerm&) const = default;
  };
  struct NonlinearTerm;

  std::int64_t constant = 0;
  std::vector<AffineTerm> terms;
  std::vector<NonlinearTerm> calls;

  bool isConstant() const;
  bool dependsOn(int loop) const;
  bool isNonlinearIn(int loop) const; // `loop` occurs inside a call
  std::int64_t getCoefficient(int loop) const;
  QuasiAffineExpr substitute(int loop, const QuasiAffineExpr& replacement) const;

  // `inductionValues` is indexed by loop id.
  std::int64_t evaluate(const std::vector<std::int64_t>& inductionValues) const;
  AffineSegment getSegment(int loop, const std::vector<std::int64_t>& inductionValues) const;
};

// Models the contents of an array as a function of the first operand; the others are constants.
using DataFunction = std::int64_t (*)(std::int64_t argument,
                                      std::span<const QuasiAffineExpr> operands);

struct QuasiAffineExpr::NonlinearTerm {
  Expr::Kind kind = Expr::Kind::Min;
  std::int64_t coefficient = 1;
  std::vector<QuasiAffineExpr> operands;
  DataFunction function = nullptr; // for Kind::Data, which has more than two operands
};

QuasiAffineExpr makeVariableExpr(int loop);
QuasiAffineExpr operator+(QuasiAffineExpr sum, const QuasiAffineExpr& other);
QuasiAffineExpr operator*(QuasiAffineExpr product, std::int64_t factor);
QuasiAffineExpr makeCallExpr(Expr::Kind kind, std::vector<QuasiAffineExpr> operands,
                             DataFunction function = nullptr);

// The result of an operation becomes the variable getDataVariableId(id), which must be substituted
// before evaluation.
QuasiAffineExpr toQuasiAffine(const Expr& expr, const SizeValues& sizes);
constexpr int getDataVariableId(int operationId) {
  return -1 - operationId;
}

} // namespace rafter::symbolic
