#include "core/analysis/analysis.h"
#include "core/frontend/frontend.h"
#include "core/kernel/execution_counts.h"
#include "core/machine/presets.h"
#include "core/symbolic/evaluate.h"
#include "core/wording/loop_report.h"
#include "tests/fuzz/invariant.h"
#include "tests/fuzz/mutators.h"

#include <cstdio>

#ifndef RAFTER_FUZZ_LANGUAGE
#define RAFTER_FUZZ_LANGUAGE Detect
#define RAFTER_FUZZ_MUTATOR mutateCode
#endif

namespace rafter::fuzz {
namespace {

// How far the inputs get says more about the mutator than their number does.
struct FuzzStatistics {
  int inputs = 0, nests = 0, enumerated = 0, analyzed = 0;
  ~FuzzStatistics() {
    std::fprintf(stderr, "%d inputs, %d nests, %d checked by enumeration, %d analysed\n", inputs,
                 nests, enumerated, analyzed);
  }
} statistics;

// Runs the nest step by step. False if it is too long for that, or branches on data.
struct NestEnumerator {
  const SizeValues& sizes;
  std::vector<std::int64_t> inductionValues;
  std::vector<std::uint64_t> operations;
  int stepsLeft = 20'000;

  bool runBlock(const Block& block) {
    return --stepsLeft > 0 &&
           std::ranges::all_of(block, [this](const Node& node) { return runNode(node); });
  }

  bool runNode(const Node& node) {
    if (const auto* branch = std::get_if<Branch>(&node))
      return !containsKind(branch->condition, Expr::Kind::Data) &&
             runBlock(evaluateExpr(branch->condition, sizes, inductionValues) != 0
                          ? branch->thenBlock
                          : branch->elseBlock);
    if (const auto* loop = std::get_if<Loop>(&node)) {
      const std::int64_t tripCount = evaluateExpr(loop->tripCount, sizes, inductionValues);
      for (std::int64_t& iteration = inductionValues.at(loop->id) = 0; iteration < tripCount;
           ++iteration)
        if (!runBlock(loop->body)) return false;
      return true;
    }
    ++operations.at(std::get<Operation>(node).id);
    return --stepsLeft > 0;
  }
};

void checkCounts(const LoopNest& nest, const SizeValues& sizes) {
  NestEnumerator enumerator{sizes, std::vector<std::int64_t>(nest.loopCount),
                            std::vector<std::uint64_t>(nest.operationCount)};
  if (!enumerator.runBlock(nest.body)) return;
  checkInvariant(countExecutions(nest, sizes).operations == enumerator.operations,
                 "a count in closed form is wrong");
  ++statistics.enumerated;
}

void analyzeNest(const LoopNest& nest, std::int64_t smallSize) {
  static const Machine cpu = preset("xeon-e5-2680").value(), fpga = preset(defaultFpgaId).value();
  NamedSizes sizes;
  for (const Size& size : nest.sizes)
    if (!size.requiresReparse) sizes[size.name] = smallSize++;
  try {
    const SizeValues values = resolveSizes(nest, sizes, 0).values;
    checkCounts(nest, values);
    if (smallSize % 4 == 0) sizes.clear(); // the defaults are large
    analyze(nest, sizes, {.method = TrafficMethod::Model}, cpu, std::nullopt);
    ++statistics.analyzed;
    formatLoopReport(buildLoopReport(nest, values, fpga));
  } catch (const InputError&) { // NOLINT(bugprone-empty-catch): a reason is an answer
  }
}

} // namespace
} // namespace rafter::fuzz

// Any text gives a nest or a diagnostic, never an internal error. So does the analysis of any nest.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rafter;
  ++fuzz::statistics.inputs;
  const ParseResult result = parse({.text = std::string(data, data + size),
                                    .language = Language::RAFTER_FUZZ_LANGUAGE,
                                    .fuse = size % 2 == 0});
  if (!result.nest) {
    const std::string& message = result.diagnostics.at(0).message;
    fuzz::checkInvariant(!message.starts_with("internal error"), message);
    return 0;
  }
  ++fuzz::statistics.nests;
  fuzz::analyzeNest(*result.nest, static_cast<std::int64_t>(size % 7));
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t maxSize, unsigned seed) {
  return rafter::fuzz::applyMutator(rafter::fuzz::RAFTER_FUZZ_MUTATOR, data, size, maxSize, seed);
}
