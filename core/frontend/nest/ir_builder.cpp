#include "core/frontend/nest/ir_builder.h"

#include "core/base/message.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace rafter::frontend {

int IrBuilder::emit(Operation operation) {
  constexpr int maxOperations = 100'000;
  if (nest.operationCount >= maxOperations)
    reject(translateMessage("nest.too-many-operations", {{"limit", maxOperations}}),
           translateMessage("nest.too-large-hint"));
  const int id = operation.id = nest.operationCount++;
  operation.range = currentRange;
  operation.instrumentationSite = flopAttribution.addFlops(getFlopCount(operation), loops.size());
  if (operation.kind == Operation::Kind::Load && operation.scalar == ScalarType::Integer)
    loads_[id] = *operation.access;
  append(std::move(operation));
  return id;
}

void IrBuilder::emitInto(Block& block, const std::function<void()>& work) {
  struct BlockRestorer {
    Block*& current;
    Block* outer;
    ~BlockRestorer() { current = outer; }
  } const restore{block_, std::exchange(block_, &block)};
  work();
}

void IrBuilder::emitAndDiscard(const std::function<void()>& work) {
  struct DepthRestorer {
    int& depth;
    ~DepthRestorer() { --depth; }
  } const restore{++flopAttribution.discardDepth};
  Block discarded;
  emitInto(discarded, work);
}

const Access* IrBuilder::findLoad(const Expr& data) const {
  const auto load =
      data.kind == Op::Data ? loads_.find(static_cast<int>(data.value)) : loads_.end();
  return load == loads_.end() ? nullptr : &load->second;
}

Expr IrBuilder::getOrAddSize(Size requested) {
  const std::string base = requested.name;
  if (const auto callSiteSize = callSiteSizes_.find(requested.accessPath);
      callSiteSize != callSiteSizes_.end() && requested.origin == Size::Origin::Parameter)
    requested.value = callSiteSize->second;
  for (int copy = 2;; ++copy) {
    if (const auto explicitSize = explicitSizes_.find(requested.name);
        explicitSize != explicitSizes_.end())
      requested.value = explicitSize->second;
    const auto known = std::ranges::find(nest.sizes, requested.name, &Size::name);
    const int index = static_cast<int>(known - nest.sizes.begin());
    if (known == nest.sizes.end())
      nest.sizes.push_back(std::move(requested));
    else if (known->accessPath != requested.accessPath || known->origin != requested.origin ||
             known->value != requested.value) {
      requested.name = base + "_" + std::to_string(copy);
      continue;
    } else {
      known->requiresReparse |= requested.requiresReparse;
    }
    return makeSymbol(Op::Size, index);
  }
}

std::optional<std::int64_t> IrBuilder::evaluateWithSourceSizes(const Expr& expr) const {
  return getConstantValue(substitute(expr, [&](const Expr& leaf) -> std::optional<Expr> {
    if (leaf.kind != Op::Size || !nest.sizes[leaf.value].value) return std::nullopt;
    return makeConstant(*nest.sizes[leaf.value].value);
  }));
}

std::optional<std::int64_t> IrBuilder::evaluateAtCallSite(const Expr& expr) const {
  return evaluateWithSourceSizes(substitute(expr, [&](const Expr& leaf) -> std::optional<Expr> {
    if (leaf.kind != Op::Size) return std::nullopt;
    const auto argument = callSiteSizes_.find(nest.sizes[leaf.value].accessPath);
    if (argument == callSiteSizes_.end()) return std::nullopt;
    return makeConstant(argument->second);
  }));
}

std::optional<std::int64_t> IrBuilder::evaluateAndRequireReparse(const Expr& expr) {
  for (std::size_t i = 0; i < nest.sizes.size(); ++i)
    nest.sizes[i].requiresReparse |=
        containsSymbol(expr, makeSymbol(Op::Size, static_cast<int>(i)));
  return evaluateWithSourceSizes(expr);
}

bool IrBuilder::mayBeNegative(Expr expr) const {
  if (containsKind(expr, Op::Data) || containsPlaceholder(expr)) return false;
  for (const EnclosingLoop& loop : std::views::reverse(loops)) {
    const auto linear = toLinearForm(expr, makeSymbol(Op::InductionVariable, loop.id));
    if (!linear) return !isProvablyNonNegative(expr);
    if (isProvablyNonNegative(linear->slope))
      expr = linear->base;
    else if (isProvablyNonNegative(makeConstant(0) - linear->slope))
      expr = linear->base + linear->slope * (loop.tripCount - makeConstant(1));
    else
      return true;
  }
  if (const auto value = evaluateWithSourceSizes(expr)) return *value < 0;
  return !isProvablyNonNegative(expr - makeConstant(getConstantTerm(expr)));
}

void IrBuilder::addAssumption(const Message& assumption) {
  if (!std::ranges::contains(nest.assumptions, assumption)) nest.assumptions.push_back(assumption);
}

void IrBuilder::reject(const std::string& message, const std::string& hint) const {
  throw InputError(message, hint, currentRange);
}

} // namespace rafter::frontend
