#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/symbolic/polynomial.h"
#include "core/symbolic/simplify.h"

namespace rafter::symbolic {
namespace {

struct ExprRing {
  using Factor = Expr;
  using Coefficient = std::int64_t;
  static constexpr std::size_t maxDegree = 16;
  static constexpr std::size_t maxTermCount = 48;

  static std::strong_ordering compare(const Expr& a, const Expr& b) {
    if (a.kind != b.kind) return a.kind <=> b.kind;
    if (a.value != b.value) return a.value <=> b.value;
    return std::lexicographical_compare_three_way(a.operands.begin(), a.operands.end(),
                                                  b.operands.begin(), b.operands.end(), compare);
  }

  static void multiplyAdd(std::int64_t& sum, std::int64_t a, std::int64_t b) {
    const std::int64_t addend = sum;
    std::int64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product) || __builtin_add_overflow(addend, product, &sum) ||
        sum == INT64_MIN)
      throw InputError(translateMessage("index.product-overflow",
                                        {{"left", a}, {"right", b}, {"addend", addend}}),
                       translateMessage("index.product-overflow-hint"));
  }

  static void checkSize(std::size_t degree, std::size_t termCount) {
    if (degree > maxDegree || termCount > maxTermCount)
      throw InputError(translateMessage("index.too-many-terms", {{"terms", termCount},
                                                                 {"maxTerms", maxTermCount},
                                                                 {"degree", degree},
                                                                 {"maxDegree", maxDegree}}),
                       translateMessage("index.simplify-hint"));
  }
};
using ExprPolynomial = Polynomial<ExprRing>;

void addExprTerms(ExprPolynomial& sum, const Expr& expr, std::int64_t scale);

ExprPolynomial toPolynomial(const Expr& expr, std::int64_t scale = 1) {
  ExprPolynomial sum;
  addExprTerms(sum, expr, scale);
  return sum;
}

void addExprProduct(ExprPolynomial& sum, const Expr& a, const Expr& b, std::int64_t scale) {
  const ExprPolynomial left = toPolynomial(a, scale);
  sum.addProduct(left, toPolynomial(b));
}

void addExprTerms(ExprPolynomial& sum, const Expr& expr, std::int64_t scale) {
  using enum Expr::Kind;
  switch (expr.kind) {
  case Constant: return sum.addTerm({}, expr.value, scale);
  case Multiply: return addExprProduct(sum, expr.operands[0], expr.operands[1], scale);
  case Add:
  case Subtract:
    addExprTerms(sum, expr.operands[0], scale);
    return addExprTerms(sum, expr.operands[1], expr.kind == Add ? scale : -scale);
  default: return sum.addTerm({expr}, 1, scale);
  }
}

// Replaces `left` with `left kind right`, or with `right` if `left` is null.
void appendOperand(std::optional<Expr>& left, Expr::Kind kind, Expr right) {
  if (!left) {
    left = std::move(right);
    return;
  }
  Expr node{kind};
  node.operands.reserve(2);
  node.operands.push_back(std::move(*left));
  node.operands.push_back(std::move(right));
  left = std::move(node);
}

Expr termToExpr(const std::vector<Expr>& factors, std::int64_t coefficient) {
  std::optional<Expr> term;
  if (coefficient != 1 || factors.empty()) term = makeConstant(coefficient);
  for (const Expr& factor : factors) appendOperand(term, Expr::Kind::Multiply, factor);
  return std::move(*term);
}

Expr polynomialToExpr(const ExprPolynomial& polynomial) {
  std::optional<Expr> sum;
  for (const auto& [factors, coefficient] : polynomial.terms)
    if (coefficient > 0) appendOperand(sum, Expr::Kind::Add, termToExpr(factors, coefficient));
  for (const auto& [factors, coefficient] : polynomial.terms)
    if (coefficient < 0)
      appendOperand(sum, Expr::Kind::Subtract,
                    termToExpr(factors, sum ? -coefficient : coefficient));
  return sum ? std::move(*sum) : makeConstant(0);
}

Expr addScaledExpr(const Expr& a, const Expr& b, std::int64_t scale) {
  ExprPolynomial sum = toPolynomial(a);
  addExprTerms(sum, b, scale);
  return polynomialToExpr(sum);
}

} // namespace

Expr operator+(const Expr& a, const Expr& b) {
  return a == makeConstant(0) ? b : b == makeConstant(0) ? a : addScaledExpr(a, b, 1);
}

Expr operator-(const Expr& a, const Expr& b) {
  return b == makeConstant(0) ? a : addScaledExpr(a, b, -1);
}

Expr operator*(const Expr& a, const Expr& b) {
  if (a == makeConstant(1)) return b;
  if (b == makeConstant(1)) return a;
  ExprPolynomial product;
  addExprProduct(product, a, b, 1);
  return polynomialToExpr(product);
}

std::optional<LinearForm> toLinearForm(const Expr& expr, const Expr& variable) {
  std::vector<ExprPolynomial> byPower = toPolynomial(expr).groupByPower(variable);
  if (byPower.size() > 2) return std::nullopt;
  byPower.resize(2);
  LinearForm form{polynomialToExpr(byPower[0]), polynomialToExpr(byPower[1])};
  if (containsSymbol(form.base, variable) || containsSymbol(form.slope, variable))
    return std::nullopt;
  return form;
}

std::int64_t getConstantTerm(const Expr& expr) {
  return toPolynomial(expr).getConstantTerm();
}

std::optional<Expr> divideExactly(const Expr& expr, std::int64_t divisor) {
  ExprPolynomial quotient = toPolynomial(expr);
  for (auto& term : quotient.terms) {
    if (divisor == 0 || term.second % divisor != 0) return std::nullopt;
    term.second /= divisor;
  }
  return polynomialToExpr(quotient);
}

} // namespace rafter::symbolic
