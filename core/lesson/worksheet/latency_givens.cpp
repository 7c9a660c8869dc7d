#include "core/kernel/traversal.h"
#include "core/lesson/worksheet/givens.h"
#include "core/pipeline/latency_model.h"

#include <algorithm>

namespace rafter::inline lesson {
namespace {

// Empty for an operation that takes no time.
Message describeOperationLatency(const Operation& operation, const LoopNest& nest,
                                 const LatencyModel& model) {
  using enum Operation::Kind;
  const LatencyModel::ArithmeticLatencies& arithmetic =
      operation.scalar == ScalarType::Integer  ? model.integers
      : operation.scalar >= ScalarType::Double ? model.doubles
                                               : model.floats;
  const auto describeArithmetic = [&](const char* symbol, double cycles) {
    return makeMessage(
        "sheet.latency-arithmetic",
        {{"type", getScalarName(operation.scalar)}, {"symbol", symbol}, {"cycles", cycles}});
  };
  switch (operation.kind) {
  case Load:
  case Store:
    if (!model.isFpga) return {};
    if (nest.arrays[static_cast<std::size_t>(operation.access->array)].space ==
        AddressSpace::Global)
      return makeMessage("sheet.latency-global",
                         {{"load", model.global.load}, {"store", model.global.store}});
    return makeMessage(
        "sheet.latency-on-chip",
        {{"load", model.onChip.load}, {"store", model.onChip.store}, {"ports", model.ports}});
  case Add:
  case Subtract: return describeArithmetic("+ −", arithmetic.add);
  case Multiply: return describeArithmetic("*", arithmetic.multiply);
  case Fma: return describeArithmetic("fma", arithmetic.fma);
  case Divide:
  case Remainder: return describeArithmetic("/", arithmetic.divide);
  case SquareRoot: return describeArithmetic("sqrt", arithmetic.squareRoot);
  case MathCall: return describeArithmetic(operation.text.c_str(), model.mathCall);
  case Negate:
  case Abs:
    return describeArithmetic("−x abs",
                              operation.scalar == ScalarType::Integer ? arithmetic.add : 0);
  case MinMax: return describeArithmetic("min max", arithmetic.compare + model.select);
  case Compare: return describeArithmetic("< ==", arithmetic.compare);
  case Select: return makeMessage("sheet.latency-select", {{"cycles", model.select}});
  case Convert: return makeMessage("sheet.latency-convert", {{"cycles", model.convert}});
  case Bitwise: return describeArithmetic("& | ^", model.bitwise);
  case Constant:
  case ReadVariable:
  case WriteVariable: break;
  }
  return {};
}

} // namespace

std::vector<Message> listLatencyGivens(const LoopNest& nest, const Machine& machine,
                                       bool reorderSums) {
  const std::optional<LatencyModel> model = makeLatencyModel(machine, reorderSums);
  if (!model) return {};
  std::vector<Message> latencies;
  const auto addLatency = [&](const Message& latency) {
    if (!latency.empty() && !std::ranges::contains(latencies, latency))
      latencies.push_back(latency);
  };
  bool hasSubloop = false;
  forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain& domain) {
    hasSubloop |= domain.loops.size() > 1;
    addLatency(describeOperationLatency(operation, nest, *model));
    if (!domain.conditions.empty())
      addLatency(describeOperationLatency({.kind = Operation::Kind::Select}, nest, *model));
    if (operation.kind == Operation::Kind::Multiply && !model->isFpga)
      addLatency(describeOperationLatency(
          {.kind = Operation::Kind::Fma, .scalar = operation.scalar}, nest, *model));
  });
  std::vector<Message> givens{makeMessage("sheet.latencies", {{"latencies", latencies}})};
  if (!model->isFpga) {
    givens.push_back(makeMessage(reorderSums ? "sheet.sums-reordered" : "sheet.sums-in-order"));
    return givens;
  }
  givens.push_back(makeMessage("sheet.store-to-load", {{"cycles", model->storeToLoadDelay}}));
  if (hasSubloop) givens.push_back(makeMessage("sheet.subloop-ii", {{"ii", model->subloopIi}}));
  return givens;
}

} // namespace rafter::inline lesson
