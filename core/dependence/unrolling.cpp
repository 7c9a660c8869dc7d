#include "core/dependence/unrolling.h"

#include "core/base/message.h"
#include "core/kernel/ranges.h"

#include <algorithm>

namespace rafter::inline dependence {
namespace {

bool isConstantAfterUnrolling(const Expr& expr, const LoopNest& nest, const Unrolling& unrolling) {
  if (expr.kind == Expr::Kind::InductionVariable)
    return unrolling.factors[expr.value] == Unrolling::fullUnroll;
  if (expr.kind == Expr::Kind::Size) {
    const Size::Origin origin = nest.sizes[expr.value].origin;
    return origin != Size::Origin::Parameter && origin != Size::Origin::Launch &&
           origin != Size::Origin::Threads;
  }
  return std::ranges::all_of(expr.operands, [&](const Expr& operand) {
    return isConstantAfterUnrolling(operand, nest, unrolling);
  });
}

enum class UnrollLimit : std::uint8_t { Operations, Loops };

[[noreturn]] void throwUnrollLimitError(const Loop& loop, double copies, UnrollLimit limit) {
  const bool isLoopLimit = limit == UnrollLimit::Loops;
  throw InputError(
      translateMessage(
          isLoopLimit ? "unroll.too-many-loops" : "unroll.too-many-operations",
          {{"copies", copies}, {"limit", isLoopLimit ? maxUnrolledLoops : maxUnrolledOperations}}),
      translateMessage("unroll.limit-hint"), loop.range);
}

// Returns how many copies of its body the loop has.
std::int64_t decideUnrolling(const Loop& loop, const IterationDomain& domain, const LoopNest& nest,
                             const SizeValues& sizes, Unrolling& unrolling) {
  constexpr std::int64_t longestUnrolledInitializer = 512;
  if (loop.isInitializer && isConstantAfterUnrolling(loop.tripCount, nest, unrolling))
    if (const std::int64_t tripCount =
            computeValueRange(loop.tripCount, domain, sizes).value_or(ValueRange{}).high;
        tripCount <= longestUnrolledInitializer) {
      unrolling.factors[loop.id] = Unrolling::fullUnroll;
      return std::max<std::int64_t>(tripCount, 0);
    }
  if (!loop.pragmas.unroll || loop.isWorkItemLoop) return 1;
  const std::int64_t requestedFactor = *loop.pragmas.unroll;
  if (requestedFactor > maxUnrolledOperations)
    throwUnrollLimitError(loop, static_cast<double>(requestedFactor), UnrollLimit::Operations);
  if (isConstantAfterUnrolling(loop.tripCount, nest, unrolling)) {
    const std::int64_t tripCount =
        computeValueRange(loop.tripCount, domain, sizes).value_or(ValueRange{}).high;
    if (requestedFactor == Unrolling::fullUnroll || requestedFactor >= tripCount) {
      unrolling.factors[loop.id] = Unrolling::fullUnroll;
      return std::max<std::int64_t>(tripCount, 0);
    }
  } else if (requestedFactor == Unrolling::fullUnroll) {
    unrolling.warnings.push_back({.message = translateMessage("unroll.unknown-trip-count"),
                                  .hint = translateMessage("unroll.unknown-trip-count-hint"),
                                  .range = loop.range,
                                  .severity = Severity::Warning});
  }
  return unrolling.factors[loop.id] = std::max<std::int64_t>(requestedFactor, 1);
}

} // namespace

Unrolling makeIdentityUnrolling(const LoopNest& nest) {
  return {.factors = std::vector<std::int64_t>(static_cast<std::size_t>(nest.loopCount), 1)};
}

Unrolling computeUnrolling(const LoopNest& nest, const SizeValues& sizes) {
  Unrolling unrolling = makeIdentityUnrolling(nest);
  std::vector<double> copies(unrolling.factors.size(), 1);
  double operations = 0;
  double loops = 0;
  forEachNode(nest.body, [&](const Node& node, const IterationDomain& domain) {
    double copyCount = 1;
    const Loop* mostUnrolledLoop = nullptr;
    const auto accountForLoop = [&](const Loop* loop) {
      copyCount *= copies[loop->id];
      if (copies[loop->id] > (mostUnrolledLoop != nullptr ? copies[mostUnrolledLoop->id] : 1))
        mostUnrolledLoop = loop;
    };
    std::ranges::for_each(domain.loops, accountForLoop);
    if (const auto* loop = std::get_if<Loop>(&node)) {
      copies[loop->id] =
          static_cast<double>(decideUnrolling(*loop, domain, nest, sizes, unrolling));
      if (mostUnrolledLoop != nullptr && unrolling.factors[loop->id] != Unrolling::fullUnroll)
        loops += copyCount;
      accountForLoop(loop);
    }
    if (mostUnrolledLoop == nullptr) return;
    operations += copyCount;
    if (operations > maxUnrolledOperations)
      throwUnrollLimitError(*mostUnrolledLoop, copies[mostUnrolledLoop->id],
                            UnrollLimit::Operations);
    if (loops > maxUnrolledLoops)
      throwUnrollLimitError(*mostUnrolledLoop, copies[mostUnrolledLoop->id], UnrollLimit::Loops);
  });
  return unrolling;
}

} // namespace rafter::inline dependence
