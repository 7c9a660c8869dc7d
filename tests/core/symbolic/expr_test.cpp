#include "core/symbolic/affine_expr.h"
#include "core/symbolic/evaluate.h"
#include "core/symbolic/point_count.h"
#include "core/symbolic/simplify.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::symbolic;

class ExprTest : public QObject {
  Q_OBJECT
  using enum Expr::Kind;

private slots:
  void roundsDivisionByOperatorKind() {
    QCOMPARE(applyOperator(Divide, -7, 2), -3);
    QCOMPARE(applyOperator(Remainder, -7, 2), -1);
    QCOMPARE(applyOperator(FloorDivide, -7, 2), -4);
    QCOMPARE(applyOperator(FloorDivide, 7, -2), -4);
    QCOMPARE(applyOperator(Log2, 1023, 0), 9);
  }

  void rejectsUndefinedBehavior() {
    VERIFY_CONTAINS(test::captureErrorMessage([] { applyOperator(Add, INT64_MAX, 1); }), "64 bits");
    VERIFY_CONTAINS(test::captureErrorMessage([] { applyOperator(Divide, INT64_MIN, -1); }),
                    "64 bits");
    VERIFY_CONTAINS(test::captureErrorMessage([] { applyOperator(ShiftLeft, 1, 64); }), "64 bits");
    VERIFY_CONTAINS(test::captureErrorMessage([] { applyOperator(Remainder, 1, 0); }),
                    "divides by zero");
  }

  void skipsGuardedDivisionByZero() {
    const Expr n{Size, 0, {}};
    const Expr guarded{Select, 0, {n, {Divide, 0, {makeConstant(8), n}}, makeConstant(5)}};
    QCOMPARE(evaluateExpr(guarded, {0}), 5);
    QVERIFY(substituteSizes(guarded, {0}) == makeConstant(5));
    QVERIFY(substituteSizes(guarded, {2}) == makeConstant(4));
  }

  void treatsSizeTimesInductionVariableAsAffine() {
    const Expr i{InductionVariable, 3, {}};
    const Expr row{Multiply, 0, {{Size, 0, {}}, {Add, 0, {i, makeConstant(1)}}}};
    QVERIFY(toAffineExpr(row, {10}) == (AffineExpr{10, {{3, 10}}}));
    QVERIFY(toAffineExpr({Subtract, 0, {i, i}}, {}) == AffineExpr{});
    QVERIFY(!toAffineExpr({Multiply, 0, {i, i}}, {}));
    QVERIFY(!toAffineExpr({Data, 0, {}}, {}));
  }

  void expandsToCanonicalPolynomial() {
    const Expr i = makeSymbol(InductionVariable, 0), n = makeSymbol(Size, 0), one = makeConstant(1);
    QVERIFY((i + one) * n - n == (Expr{Multiply, 0, {n, i}}));
    QVERIFY((i + n) * (i - n) == i * i - n * n);
    const std::optional<LinearForm> form = toLinearForm((i + one) * (n + one), i);
    QVERIFY(form && form->base == n + one && form->slope == n + one);
    QVERIFY(!toLinearForm(i * i, i));
    QVERIFY(!toLinearForm(n * makeExpr(Min, {i, n}), i));
  }

  void reportsExceededPolynomialLimit() {
    const Expr n = makeSymbol(Size, 0);
    Expr power = n;
    for (int degree = 1; degree < 16; ++degree) power = power * n;
    VERIFY_CONTAINS(test::captureErrorMessage([&] { power = power * n; }), "degree 17 (limit 16)");
  }

  void countsTetrahedronInClosedForm() {
    // 0 <= k <= j <= i < 10^6 has n (n + 1) (n + 2) / 6 points.
    const Polytope tetrahedron{
        {999'999, {{0, -1}}}, {0, {{0, 1}, {1, -1}}}, {0, {{1, 1}, {2, -1}}}, {0, {{2, 1}}}};
    WorkBudget budget(100);
    QCOMPARE(countIntegerPoints({tetrahedron}, budget).value_or(0),
             std::uint64_t{166'667'166'667'000'000});
  }
};

RAFTER_TEST(ExprTest)
#include "expr_test.moc"
