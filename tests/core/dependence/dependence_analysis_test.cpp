#include "core/dependence/dependence_analysis.h"
#include "tests/support/parse.h"
#include "tests/support/test.h"

#include <array>
#include <format>
#include <random>
#include <set>

using namespace rafter;

namespace {

struct RandomSubscript {
  int perI = 0;
  int perJ = 0;
  int constant = 0;
  int modulus = 0;
  int divisor = 1;

  int evaluate(int i, int j) const {
    const int value = (perI * i + perJ * j + constant) / divisor;
    return modulus > 0 ? value % modulus : value;
  }
  std::string formatExpression() const {
    return std::format("(({}) * i + ({}) * j + {}) / {}{}", perI, perJ, constant, divisor,
                       modulus > 0 ? std::format(" % {}", modulus) : "");
  }
};

// for (i...) for (j...) if (guard) a[..][..] = a[..][..];
struct RandomNest {
  int rows = 0;
  int columns = 0;
  int step = 1;
  bool triangle = false;
  bool guarded = false;
  std::array<RandomSubscript, 2> store;
  std::array<RandomSubscript, 2> load;

  explicit RandomNest(std::mt19937& random) {
    const auto pickInRange = [&](int low, int high) {
      return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
    };
    rows = pickInRange(2, 9);
    columns = pickInRange(2, 12);
    step = pickInRange(1, 2);
    triangle = pickInRange(0, 2) == 0;
    guarded = pickInRange(0, 3) == 0;
    for (std::size_t k = 0; k < 2; ++k) {
      store[k] = {pickInRange(-2, 2), pickInRange(-1, 2), pickInRange(40, 43),
                  pickInRange(0, 4) == 0 ? pickInRange(2, 5) : 0, pickInRange(0, 6) == 0 ? 2 : 1};
      load[k] = store[k];
      load[k].constant = pickInRange(40, 43);
      if (pickInRange(0, 3) == 0) load[k].perI = pickInRange(-2, 2);
      if (pickInRange(0, 3) == 0) load[k].perJ = pickInRange(-1, 2);
    }
  }

  std::string generateSource() const {
    return std::format("void f(float a[200][200]) {{\n"
                       "for (int i = 0; i < {}; i++) for (int j = {}; j < {}; j += {})\n"
                       "if ({}) a[{}][{}] = a[{}][{}];\n}}",
                       rows, triangle ? "i" : "0", columns, step,
                       guarded ? "(i + j) % 3 != 0" : "1", store[0].formatExpression(),
                       store[1].formatExpression(), load[0].formatExpression(),
                       load[1].formatExpression());
  }

  // For the outer and the inner loop.
  std::array<std::set<std::int64_t>, 2>
  enumerateDistances(const std::array<RandomSubscript, 2>& from,
                     const std::array<RandomSubscript, 2>& to) const {
    std::vector<std::pair<int, int>> points;
    for (int i = 0; i < rows; ++i)
      for (int j = triangle ? i : 0; j < columns; j += step)
        if (!guarded || (i + j) % 3 != 0) points.emplace_back(i, j);
    std::array<std::set<std::int64_t>, 2> distances;
    for (const auto& [i, j] : points)
      for (const auto& [k, l] : points) {
        if (from[0].evaluate(i, j) != to[0].evaluate(k, l) ||
            from[1].evaluate(i, j) != to[1].evaluate(k, l))
          continue;
        if (k > i) distances[0].insert(k - i);
        if (k == i && l > j) distances[1].insert((l - j) / step);
      }
    return distances;
  }
};

struct LoadAndStore {
  const Operation* load = nullptr;
  const Operation* store = nullptr;
  std::vector<const Loop*> loops;
};

LoadAndStore findLastLoadAndStore(const LoopNest& nest) {
  LoadAndStore found;
  forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain& domain) {
    if (!operation.access) return;
    (operation.kind == Operation::Kind::Load ? found.load : found.store) = &operation;
    found.loops = domain.loops;
  });
  return found;
}

std::optional<DistanceList> makeDistanceList(const std::set<std::int64_t>& distances) {
  if (distances.empty()) return std::nullopt;
  DistanceList list{.minDistance = *distances.begin(), .maxDistance = *distances.rbegin()};
  if (distances.size() > 1) list.secondDistance = *std::next(distances.begin());
  return list;
}

} // namespace

class DependenceAnalysisTest : public QObject {
  Q_OBJECT

private slots:
  void distancesMatchEnumeration() {
    std::mt19937 random(7);
    int dependent = 0;
    int independent = 0;
    for (int trial = 0; trial < 120; ++trial) {
      const RandomNest randomNest(random);
      const LoopNest nest = test::parseNest(randomNest.generateSource());
      const LoadAndStore accesses = findLastLoadAndStore(nest);
      DependenceAnalysis analysis(nest, {});
      for (const auto& [from, to] :
           {std::pair(accesses.store, accesses.load), std::pair(accesses.load, accesses.store),
            std::pair(accesses.store, accesses.store)}) {
        const auto expected = randomNest.enumerateDistances(
            from == accesses.store ? randomNest.store : randomNest.load,
            to == accesses.store ? randomNest.store : randomNest.load);
        for (std::size_t depth = 0; depth < 2; ++depth) {
          const int loop = accesses.loops[depth]->id;
          QVERIFY2(analysis.findDistances(*from, *to, loop) == makeDistanceList(expected[depth]),
                   randomNest.generateSource().c_str());
          QVERIFY2(analysis.findMinDistance(*from, *to, loop).has_value() !=
                       expected[depth].empty(),
                   randomNest.generateSource().c_str());
          ++(expected[depth].empty() ? independent : dependent);
        }
      }
    }
    QVERIFY(dependent > 100 && independent > 100);
  }

  void fastPathsMatchEnumeration() {
    std::mt19937 random(8);
    int separated = 0;
    int iterationPrivateCount = 0;
    for (int trial = 0; trial < 200; ++trial) {
      const RandomNest randomNest(random);
      const LoopNest nest = test::parseNest(randomNest.generateSource());
      const LoadAndStore accesses = findLastLoadAndStore(nest);
      const auto forwards = randomNest.enumerateDistances(randomNest.store, randomNest.load);
      const auto backwards = randomNest.enumerateDistances(randomNest.load, randomNest.store);
      DependenceAnalysis analysis(nest, {});
      for (std::size_t depth = 0; depth < 2; ++depth) {
        const bool areSeparated =
            analysis.partitionAccesses({accesses.load, accesses.store}, accesses.loops[depth]->id)
                .size() == 2;
        const bool areIterationPrivate = analysis.areIterationPrivate(
            {accesses.load, accesses.store}, accesses.loops[depth]->id);
        if (areSeparated || areIterationPrivate)
          QVERIFY2(forwards[depth].empty() && backwards[depth].empty(),
                   randomNest.generateSource().c_str());
        separated += areSeparated;
        iterationPrivateCount += areIterationPrivate;
      }
    }
    QVERIFY(separated > 50 && iterationPrivateCount > 20);
  }

  void queryCanBeCancelled() {
    const LoopNest nest = test::parseNest("for (int i = 1; i < 9; i++) a[i] = a[i - 1];");
    const LoadAndStore accesses = findLastLoadAndStore(nest);
    std::stop_source stop;
    DependenceAnalysis analysis(nest, {}, {.stopToken = stop.get_token()});
    QVERIFY(analysis.findMinDistance(*accesses.store, *accesses.load, accesses.loops[0]->id));
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(
        CancelledError,
        analysis.findMinDistance(*accesses.load, *accesses.store, accesses.loops[0]->id));
  }

  void indirectIndicesAreNeverProven() {
    const LoopNest nest =
        test::parseNest("void f(int *restrict h, const int *restrict k) { for (int "
                        "i = 0; i < 9; i++) h[k[i]]++; }");
    const LoadAndStore accesses = findLastLoadAndStore(nest);
    DependenceAnalysis analysis(nest, {});
    const auto minDistance =
        analysis.findMinDistance(*accesses.store, *accesses.store, accesses.loops[0]->id);
    QVERIFY(minDistance && !minDistance->isProven);
    QVERIFY(!analysis.findDistances(*accesses.store, *accesses.store, accesses.loops[0]->id));
  }

  void distinctStructFieldsAreIndependent() {
    const LoopNest nest = test::parseNest("struct P { float x, y; };\n"
                                          "void f(struct P *p) {\n"
                                          "  for (int i = 1; i < 9; i++) p[i].x = p[i - 1].y; }");
    const LoadAndStore accesses = findLastLoadAndStore(nest);
    QVERIFY(!DependenceAnalysis(nest, {}).findMinDistance(*accesses.store, *accesses.load,
                                                          accesses.loops[0]->id));
  }
};

RAFTER_TEST(DependenceAnalysisTest)
#include "dependence_analysis_test.moc"
