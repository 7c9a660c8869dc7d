#include "core/kernel/counts.h"

#include "core/base/message.h"
#include "core/kernel/derivation_builder.h"
#include "core/kernel/memory_accesses.h"
#include "core/kernel/operation_mix.h"
#include "core/kernel/register_arrays.h"
#include "core/kernel/scalar_types.h"
#include "core/machine/display_names.h"

#include <algorithm>
#include <set>

namespace rafter::inline kernel {
namespace {

using FlopsByType = std::map<std::pair<ScalarType, ComputeUnit>, std::uint64_t>;

std::uint64_t getExecutionCount(const ExecutionCounts& executions, const Operation& operation) {
  return executions.operations[static_cast<std::size_t>(operation.id)];
}

FlopsByType countFlopsByType(const LoopNest& nest, const ExecutionCounts& executions) {
  FlopsByType flops;
  forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain&) {
    const std::uint64_t addedFlops =
        multiplyCounts(getExecutionCount(executions, operation),
                       static_cast<std::uint64_t>(getFlopCount(operation)));
    if (addedFlops == 0) return;
    std::uint64_t& total = flops[{operation.scalar, operation.unit}];
    total = addCounts(total, addedFlops);
  });
  return flops;
}

std::uint64_t sumFlops(const FlopsByType& flops) {
  std::uint64_t total = 0;
  for (const auto& ofType : flops) total = addCounts(total, ofType.second);
  return total;
}

std::uint64_t countIterations(const std::set<const Loop*>& loops,
                              const ExecutionCounts& executions) {
  std::uint64_t iterations = loops.empty() ? 1 : 0;
  for (const Loop* loop : loops)
    iterations = addCounts(iterations, executions.blocks.at(&loop->body));
  return iterations;
}

void stateRegisterArrays(Counts& counts, const LoopNest& nest, const RegisterArrays& registers) {
  std::set<std::string> names;
  for (const int array : registers.arrays)
    names.insert(nest.arrays[static_cast<std::size_t>(array)].name);
  if (names.empty()) return;
  counts.assumptions.push_back(makeMessage(registers.unrolledLoops.empty()
                                               ? "counts.register-arrays"
                                               : "counts.register-arrays-unrolled",
                                           {{"arrays", names}}));
}

// For a kernel with no flops: the precision of its widest floating-point array, or FP64.
Precision findWidestArrayPrecision(const LoopNest& nest) {
  ScalarType widest = ScalarType::Integer;
  for (const Array& array : nest.arrays) widest = std::max(widest, array.scalar);
  return widest == ScalarType::Integer ? Precision::Fp64 : getScalarTypeInfo(widest).precision;
}

void setDominantPrecision(Counts& counts, const LoopNest& nest, const FlopsByType& flops) {
  std::map<ComputeMode, std::uint64_t>& flopsByMode = counts.flopsByMode;
  std::map<ScalarType, std::uint64_t> flopsByScalar;
  ComputeMode dominant = findWidestArrayPrecision(nest);
  std::uint64_t dominantFlops = 0;
  ScalarType dominantScalar = ScalarType::Double;
  for (const auto& [type, flopCount] : flops) { // in a tie, the wider type comes last and wins
    const ComputeMode mode{getScalarTypeInfo(type.first).precision, type.second};
    flopsByScalar[type.first] += flopCount;
    flopsByMode[mode] += flopCount;
    if (flopsByMode[mode] < dominantFlops) continue;
    dominant = mode;
    dominantFlops = flopsByMode[mode];
    dominantScalar = std::min(type.first, ScalarType::Double);
  }
  counts.precision = dominant.precision;
  counts.unit = dominant.unit;

  const auto computeShare = [&](std::uint64_t flopCount) {
    return static_cast<double>(flopCount) / static_cast<double>(counts.flops);
  };
  const auto hasArrayOfType = [&](ScalarType scalar) {
    return std::ranges::find(nest.arrays, scalar, &Array::scalar) != nest.arrays.end();
  };
  counts.isLongDouble = flopsByScalar[ScalarType::LongDouble] > counts.flops / 2;
  if (flopsByScalar[ScalarType::LongDouble] > 0 && !counts.isLongDouble)
    counts.assumptions.push_back(
        makeMessage("counts.some-long-double",
                    {{"fraction", computeShare(flopsByScalar[ScalarType::LongDouble])}}));
  if (flopsByMode.size() > 1 && !counts.isLongDouble)
    counts.assumptions.push_back(
        makeMessage("counts.mixed-precision", {{"fraction", computeShare(dominantFlops)},
                                               {"type", getScalarName(dominantScalar)},
                                               {"precision", describeComputeMode(dominant)}}));
  if (flopsByScalar[ScalarType::Double] > 0 && hasArrayOfType(ScalarType::Float) &&
      !hasArrayOfType(ScalarType::Double))
    counts.assumptions.push_back(makeMessage("counts.promoted-to-double"));
}

void countBytesAndBuildDerivation(Counts& counts, const LoopNest& nest, const SizeValues& sizes,
                                  const ExecutionCounts& executions,
                                  const RegisterArrays& registers,
                                  const std::set<const Loop*>& iterationLoops) {
  const std::vector<std::uint64_t> accessCounts = countMemoryAccesses(nest, sizes, executions);
  DerivationBuilder derivationBuilder(executions, registers, iterationLoops);
  const auto addOperation = [&](const Operation& operation) {
    if (getFlopCount(operation) > 0)
      derivationBuilder.addFlops(operation, getExecutionCount(executions, operation));
    if (!operation.access || registers.arrays.contains(operation.access->array)) return;
    const auto bytes = static_cast<std::uint64_t>(operation.access->bytes);
    const bool store = operation.kind == Operation::Kind::Store;
    std::uint64_t executionCount = accessCounts[static_cast<std::size_t>(operation.id)];
    std::uint64_t& total = store ? counts.storeBytes : counts.loadBytes;
    total = addCounts(total, multiplyCounts(executionCount, bytes));

    if (counts.rule == CountRule::LoadsOnly && store) return;
    if (counts.rule == CountRule::EveryReference)
      executionCount = getExecutionCount(executions, operation);
    counts.ruleBytes = addCounts(counts.ruleBytes, multiplyCounts(executionCount, bytes));
    derivationBuilder.addReference(
        operation, nest.arrays[static_cast<std::size_t>(operation.access->array)], executionCount);
  };
  const auto addBlock = [&](const Block& block, const std::vector<const Loop*>& loops) {
    derivationBuilder.beginBlock(loops);
    for (const Node& node : block)
      if (const auto* operation = std::get_if<Operation>(&node)) addOperation(*operation);
  };
  addBlock(nest.body, {});
  forEachNode(nest.body, [&](const Node& node, const IterationDomain& domain) {
    if (const auto* loop = std::get_if<Loop>(&node)) {
      std::vector<const Loop*> loops = domain.loops;
      loops.push_back(loop);
      addBlock(loop->body, loops);
    }
    if (const auto* branch = std::get_if<Branch>(&node)) {
      addBlock(branch->thenBlock, domain.loops);
      addBlock(branch->elseBlock, domain.loops);
    }
  });
  counts.derivation = derivationBuilder.buildLoops();
}

void addDataBranchAssumption(Counts& counts, const LoopNest& nest, const SizeValues& sizes) {
  std::set<int> lines;
  forEachNode(nest.body, [&](const Node& node, const IterationDomain&) {
    const auto* branch = std::get_if<Branch>(&node);
    if (branch && containsKind(branch->condition, Expr::Kind::Data))
      lines.insert(branch->range.line);
  });
  if (lines.empty()) return;

  const std::uint64_t minFlopCount =
      sumFlops(countFlopsByType(nest, countExecutions(nest, sizes, DataBranchPolicy::MinFlops)));
  if (minFlopCount == counts.flops) {
    counts.assumptions.push_back(
        makeMessage("counts.data-branch-equal", {{"count", lines.size()}, {"lines", lines}}));
    return;
  }
  counts.minFlops = minFlopCount;
  counts.assumptions.push_back(makeMessage(
      "counts.data-branch-range",
      {{"count", lines.size()}, {"lines", lines}, {"min", minFlopCount}, {"max", counts.flops}}));
}

} // namespace

std::set<const Loop*> findIterationLoops(const LoopNest& nest, const SizeValues& sizes) {
  const RegisterArrays registers = findRegisterArrays(nest, sizes);
  std::set<const Loop*> innermost;
  forEachNode(nest.body, [&](const Node& node, const IterationDomain& domain) {
    const auto* loop = std::get_if<Loop>(&node);
    if (loop == nullptr || registers.unrolledLoops.contains(loop->id)) return;
    for (const Loop* outer : domain.loops) innermost.erase(outer);
    innermost.insert(loop);
  });
  if (!std::ranges::all_of(innermost, &Loop::isThreadTeam))
    std::erase_if(innermost, [](const Loop* loop) { return loop->isThreadTeam; });
  return innermost;
}

Counts computeCounts(const LoopNest& nest, const SizeValues& sizes, CountRule rule) {
  const ExecutionCounts executions = countExecutions(nest, sizes);
  const FlopsByType flops = countFlopsByType(nest, executions);
  const RegisterArrays registers = findRegisterArrays(nest, sizes);
  const std::set<const Loop*> iterationLoops = findIterationLoops(nest, sizes);
  Counts counts{.iterations = countIterations(iterationLoops, executions),
                .flops = sumFlops(flops),
                .mix = computeOperationMix(nest, executions),
                .rule = rule};
  setDominantPrecision(counts, nest, flops);
  countBytesAndBuildDerivation(counts, nest, sizes, executions, registers, iterationLoops);
  stateRegisterArrays(counts, nest, registers);
  addDataBranchAssumption(counts, nest, sizes);
  if (counts.mix.mathCalls > 0) counts.assumptions.push_back(makeMessage("counts.math-call"));
  if (counts.iterations == 0) counts.assumptions.push_back(makeMessage("counts.no-iterations"));
  return counts;
}

} // namespace rafter::inline kernel
