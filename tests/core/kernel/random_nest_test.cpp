#include "core/kernel/counts.h"
#include "core/kernel/execution_counts.h"
#include "core/kernel/kernel_json.h"
#include "core/kernel/ranges.h"
#include "core/symbolic/evaluate.h"
#include "tests/core/kernel/random_nest.h"
#include "tests/support/test.h"

#include <set>

using namespace rafter;

namespace {

// Runs a nest one iteration at a time, and applies the counting rule to the addresses it meets.
struct NestInterpreter {
  struct IterationState {
    const Loop* innermostLoop = nullptr;
    IterationState* outer = nullptr;
    std::set<std::pair<int, std::int64_t>> accessedElements;
    std::set<std::pair<int, std::int64_t>> written;
  };

  SizeValues sizes;
  std::vector<std::int64_t> inductionValues;
  std::vector<std::uint64_t> executionCounts;
  std::map<int, ValueRange> tripCountRanges;
  Counts counts;

  NestInterpreter(const LoopNest& nest, SizeValues values)
      : sizes(std::move(values)), inductionValues(static_cast<std::size_t>(nest.loopCount)),
        executionCounts(static_cast<std::size_t>(nest.operationCount)) {
    IterationState function;
    run(nest.body, function);
  }

  void run(const Block& block, IterationState& iterationState) {
    for (const Node& node : block) {
      if (const auto* loop = std::get_if<Loop>(&node))
        run(*loop, iterationState);
      else if (const auto* branch = std::get_if<Branch>(&node))
        run(evaluateExpr(branch->condition, sizes, inductionValues) != 0 ? branch->thenBlock
                                                                         : branch->elseBlock,
            iterationState);
      else
        run(std::get<Operation>(node), iterationState);
    }
  }

  void run(const Loop& loop, IterationState& outer) {
    const std::int64_t tripCount = evaluateExpr(loop.tripCount, sizes, inductionValues);
    ValueRange& range =
        tripCountRanges.try_emplace(loop.id, ValueRange{tripCount, tripCount}).first->second;
    range = {std::min(range.low, tripCount), std::max(range.high, tripCount)};
    const bool isInnermost = !containsLoop(loop.body);
    for (std::int64_t i = 0; i < tripCount; ++i) {
      inductionValues[static_cast<std::size_t>(loop.id)] = i;
      counts.iterations += isInnermost ? 1 : 0;
      IterationState iterationState{isInnermost ? &loop : nullptr, &outer};
      run(loop.body, iterationState);
    }
  }

  void run(const Operation& operation, IterationState& current) {
    ++executionCounts[static_cast<std::size_t>(operation.id)];
    if (!operation.access) {
      ++counts.flops;
      return;
    }
    const Expr& subscript = operation.access->subscripts[0];
    IterationState& iterationState =
        current.innermostLoop && !usesInductionVariable(subscript, current.innermostLoop->id)
            ? *current.outer
            : current;
    const std::pair element{operation.access->array,
                            evaluateExpr(subscript, sizes, inductionValues)};
    const bool isNew = iterationState.accessedElements.insert(element).second;
    if (operation.kind == Operation::Kind::Load)
      counts.loadBytes += isNew ? 8 : 0;
    else
      counts.storeBytes += iterationState.written.insert(element).second ? 8 : 0;
  }
};

unsigned getRandomNestCount() {
  return qEnvironmentVariableIsSet("RAFTER_NESTS") ? qEnvironmentVariableIntValue("RAFTER_NESTS")
                                                   : 200;
}

} // namespace

class RandomNestTest : public QObject {
  Q_OBJECT

private slots:
  void countsMatchInterpreter() {
    unsigned largeNestCount = 0;
    for (unsigned seed = 0; seed < getRandomNestCount(); ++seed) {
      test::RandomNestGenerator random(seed);
      const LoopNest nest = random.generateNest();
      const SizeValues sizes{random.nextInRange(0, 20)};
      const NestInterpreter interpreter(nest, sizes);
      const Counts counts = computeCounts(nest, sizes);
      const QByteArray seedLabel = "seed " + QByteArray::number(seed);
      QVERIFY2(countExecutions(nest, sizes).operations == interpreter.executionCounts, seedLabel);
      QVERIFY2(counts.flops == interpreter.counts.flops, seedLabel);
      QVERIFY2(counts.iterations == interpreter.counts.iterations, seedLabel);
      QVERIFY2(counts.loadBytes == interpreter.counts.loadBytes, seedLabel);
      QVERIFY2(counts.storeBytes == interpreter.counts.storeBytes, seedLabel);
      largeNestCount += counts.iterations > 100 ? 1 : 0;
    }
    QVERIFY(largeNestCount > getRandomNestCount() / 4);
  }

  void rangesEncloseEveryValue() {
    for (unsigned seed = 0; seed < getRandomNestCount(); ++seed) {
      test::RandomNestGenerator random(seed);
      const LoopNest nest = random.generateNest();
      const SizeValues sizes{random.nextInRange(0, 20)};
      const NestInterpreter interpreter(nest, sizes);
      bool enclosed = true;
      forEachNode(nest.body, [&](const Node& node, const IterationDomain& domain) {
        const auto* loop = std::get_if<Loop>(&node);
        if (!loop || !interpreter.tripCountRanges.contains(loop->id)) return;
        const std::optional<ValueRange> range = computeValueRange(loop->tripCount, domain, sizes);
        enclosed = enclosed && range &&
                   computeHull(range, interpreter.tripCountRanges.at(loop->id)) == *range;
      });
      QVERIFY2(enclosed, "seed " + QByteArray::number(seed));
    }
  }

  void nestRoundTripsThroughJson() {
    for (unsigned seed = 0; seed < 20; ++seed) {
      const ParseResult sent{.nest = test::RandomNestGenerator(seed).generateNest()};
      const auto received = Json::parse(serializeJson(sent, -1)).get<ParseResult>();
      QCOMPARE(serializeJson(received, -1), serializeJson(sent, -1));
      QVERIFY(NestInterpreter(*received.nest, {9}).executionCounts ==
              NestInterpreter(*sent.nest, {9}).executionCounts);
    }
  }
};

RAFTER_TEST(RandomNestTest)
#include "random_nest_test.moc"
