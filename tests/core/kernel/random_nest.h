#pragma once

#include "core/kernel/loop_nest.h"

#include <random>

namespace rafter::test {

// Seeded loop nests with every operator in their bounds and conditions. They have one size, n.
//
// Array k is indexed by the induction variable at depth k plus a small offset, so two references
// are the same element exactly when their offsets agree.
class RandomNestGenerator {
public:
  explicit RandomNestGenerator(unsigned seed) : random_(seed) {}

  LoopNest generateNest();
  int nextInRange(int low, int high) {
    return low + static_cast<int>(random_() % static_cast<unsigned>(high - low + 1));
  }

private:
  static constexpr std::size_t maxDepth = 4;

  Expr generateAffineExpr();
  Expr generateExpr(int depth);
  Expr generateCondition(int depth);
  Expr generateTripCount();
  Operation generateOperation(bool guarded);
  Block generateBlock(int levels, bool guarded);

  std::mt19937 random_;
  LoopNest nest_;
  std::vector<int> enclosingLoops_;
};

} // namespace rafter::test
