#include "tests/core/kernel/random_nest.h"

#include <array>

namespace rafter::test {
namespace {

Expr makeBinaryExpr(Expr::Kind kind, Expr a, Expr b) {
  return {kind, 0, {std::move(a), std::move(b)}};
}

} // namespace

Expr RandomNestGenerator::generateAffineExpr() {
  using enum Expr::Kind;
  Expr sum = nextInRange(0, 2) == 0 ? Expr{Size, 0, {}} : makeConstant(nextInRange(-3, 9));
  for (const int loop : enclosingLoops_) {
    if (nextInRange(0, 1) == 0) continue;
    const int factor = nextInRange(0, 2) == 0 ? nextInRange(-3, 3) : 1;
    sum = makeBinaryExpr(
        nextInRange(0, 2) == 0 ? Subtract : Add, sum,
        makeBinaryExpr(Multiply, makeConstant(factor), {InductionVariable, loop, {}}));
  }
  return sum;
}

Expr RandomNestGenerator::generateExpr(int depth) {
  using enum Expr::Kind;
  if (depth == 0) return generateAffineExpr();
  const auto pickOne = [this](auto kinds) {
    return kinds[static_cast<std::size_t>(nextInRange(0, std::ssize(kinds) - 1))];
  };
  Expr a = generateExpr(depth - 1);
  switch (nextInRange(0, 11)) {
  case 0:
  case 1:
  case 2:
    return makeBinaryExpr(pickOne(std::array{Min, Max, Add, Subtract}), a, generateExpr(depth - 1));
  case 3:
  case 4:
  case 5:
    return makeBinaryExpr(pickOne(std::array{Divide, Remainder, FloorDivide}), a,
                          makeConstant(pickOne(std::array{2, 3, 4, 7, -2})));
  case 6:
    return makeBinaryExpr(pickOne(std::array{BitAnd, BitOr, BitXor}), a,
                          makeConstant(nextInRange(-6, 13)));
  case 7:
    return makeBinaryExpr(pickOne(std::array{ShiftLeft, ShiftRight}), a,
                          makeConstant(nextInRange(0, 2)));
  case 8: return {Select, 0, {generateCondition(0), a, generateAffineExpr()}};
  case 9:
    return nextInRange(0, 1) == 0 ? Expr{Log2, 0, {a}}
                                  : makeBinaryExpr(pickOne(std::array{Multiply, BitXor}),
                                                   generateAffineExpr(), generateAffineExpr());
  default: return a;
  }
}

Expr RandomNestGenerator::generateCondition(int depth) {
  using enum Expr::Kind;
  const int choice = nextInRange(0, depth > 0 ? 6 : 2);
  if (choice < 3) {
    Expr left = generateExpr(depth);
    return makeBinaryExpr(std::array{Less, LessEqual, Equal}[static_cast<std::size_t>(choice)],
                          left, generateAffineExpr());
  }
  if (choice == 3) return generateExpr(1);
  Expr first = generateCondition(depth - 1);
  if (choice == 4) return {Not, 0, {first}};
  return makeBinaryExpr(choice == 5 ? And : Or, first, generateCondition(depth - 1));
}

Expr RandomNestGenerator::generateTripCount() {
  Expr unclamped = generateExpr(nextInRange(0, 1));
  return makeBinaryExpr(Expr::Kind::Min, unclamped, makeConstant(nextInRange(6, 14)));
}

Operation RandomNestGenerator::generateOperation(bool guarded) {
  Operation generated{.id = nest_.operationCount++, .kind = Operation::Kind::Add};
  if (enclosingLoops_.empty() || nextInRange(0, 2) == 0) return generated;
  const int innermost = static_cast<int>(enclosingLoops_.size()) - 1;
  const int depth = guarded ? innermost : std::max(0, innermost - nextInRange(0, 2) / 2);
  generated.kind = nextInRange(0, 2) == 0 ? Operation::Kind::Store : Operation::Kind::Load;
  const Expr inductionVariable{
      Expr::Kind::InductionVariable, enclosingLoops_[static_cast<std::size_t>(depth)], {}};
  const Expr offset = makeConstant(nextInRange(0, 1));
  generated.access =
      Access{.array = depth,
             .subscripts = {nextInRange(0, 1) == 0
                                ? makeBinaryExpr(Expr::Kind::Add, inductionVariable, offset)
                                : makeBinaryExpr(Expr::Kind::Add, offset, inductionVariable)}};
  return generated;
}

Block RandomNestGenerator::generateBlock(int levels, bool guarded) {
  Block generated;
  for (int count = nextInRange(2, 4); count > 0; --count) {
    const int choice = levels == 0 ? 0 : nextInRange(enclosingLoops_.empty() ? 3 : 0, 4);
    if (choice <= 1) {
      generated.emplace_back(generateOperation(guarded));
    } else if (choice == 2 || enclosingLoops_.size() == maxDepth) {
      Branch branch{.condition = generateCondition(nextInRange(0, 1))};
      branch.thenBlock = generateBlock(levels - 1, true);
      if (nextInRange(0, 1) == 0) branch.elseBlock = generateBlock(levels - 1, true);
      generated.emplace_back(std::move(branch));
    } else {
      Loop loop{.id = nest_.loopCount++, .tripCount = generateTripCount()};
      enclosingLoops_.push_back(loop.id);
      loop.body = generateBlock(levels - 1, false);
      enclosingLoops_.pop_back();
      generated.emplace_back(std::move(loop));
    }
  }
  return generated;
}

LoopNest RandomNestGenerator::generateNest() {
  nest_ = {.sizes = {{.name = "n"}},
           .arrays = std::vector<Array>(maxDepth, {.extents = {std::nullopt}})};
  nest_.body = generateBlock(nextInRange(2, 4), false);
  return nest_;
}

} // namespace rafter::test
