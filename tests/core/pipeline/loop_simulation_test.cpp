#include "tests/core/pipeline/report_helpers.h"

#include <array>
#include <format>
#include <random>

using namespace rafter;
using namespace rafter::test;

namespace {

// One of three scalars, or an element i + offset of one of two arrays.
struct RandomOperand {
  bool inArray = false;
  int variableIndex = 0;
  int offset = 0;

  std::string formatOperand() const {
    return inArray ? std::format("{}[i + {}]", variableIndex == 0 ? 'x' : 'y', offset)
                   : std::format("v{}", variableIndex);
  }
};

struct RandomStatement {
  RandomOperand target;
  RandomOperand left;
  RandomOperand right;
  char operatorSymbol = '='; // a plain copy of `left`
};

struct RandomLoop {
  std::vector<RandomStatement> statements;
  int unroll = 1;

  explicit RandomLoop(std::mt19937& random) {
    const auto nextBelow = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    const auto pickOperand = [&] {
      return nextBelow(2) == 0 ? RandomOperand{true, nextBelow(2), nextBelow(5)}
                               : RandomOperand{false, nextBelow(3)};
    };
    for (int count = 1 + nextBelow(6); count > 0; --count)
      statements.push_back(
          {pickOperand(), pickOperand(), pickOperand(), std::string_view("+*/=")[nextBelow(4)]});
    unroll = nextBelow(2) == 0 ? 1 : 1 + nextBelow(4);
  }

  std::string generateSource() const {
    std::string body;
    for (const RandomStatement& line : statements)
      body += std::format("{} = {}{};\n", line.target.formatOperand(), line.left.formatOperand(),
                          line.operatorSymbol == '=' ? ""
                                                     : std::format(" {} {}", line.operatorSymbol,
                                                                   line.right.formatOperand()));
    return std::format(
        "kernel void k(global float *restrict x, global float *restrict y, int n) {{\n"
        "float v0, v1, v2;\n#pragma unroll {}\nfor (int i = 0; i < n; i++) {{\n{}}} }}",
        unroll, body);
  }
};

// Runs the statements one by one, and notes the cycle at which each value is ready. It knows
// nothing of graphs, distances or cycles in them.
class ReferenceScheduler {
public:
  double end = 0;

  ReferenceScheduler(const RandomLoop& loop, int iterations, double ii) {
    for (int i = -5; i < 0; ++i) // as if the loop had been running for long
      for (const RandomStatement& line : loop.statements)
        if (line.target.inArray) getElement(line.target, i).stored = true;
    for (int i = 0; i < iterations; ++i) {
      const int unrolledIteration = i / loop.unroll;
      iterationStart_ = unrolledIteration * ii + 1;
      for (const RandomStatement& line : loop.statements) {
        double ready = read(line.left, i);
        if (line.operatorSymbol != '=')
          ready = scheduleOperation(std::max(ready, read(line.right, i)),
                                    line.operatorSymbol == '/' ? 14 : 6);
        write(line.target, i, ready);
      }
      end = std::max(end, iterationStart_);
    }
  }

private:
  struct ElementState {
    bool stored = false;
    double value = 0;
    double freeAt = 0; // for the next store
  };

  ElementState& getElement(const RandomOperand& operand, int i) {
    return elements_[{operand.variableIndex, i + operand.offset}];
  }

  double scheduleOperation(double inputsReady, double latency) {
    const double done = std::max(inputsReady, iterationStart_) + latency;
    end = std::max(end, done);
    return done;
  }

  double read(const RandomOperand& operand, int i) {
    if (!operand.inArray) return scalars_[operand.variableIndex];
    ElementState& element = getElement(operand, i);
    if (element.stored) return scheduleOperation(element.value, 0);
    element.freeAt = std::max(element.freeAt, scheduleOperation(0, 160));
    return scheduleOperation(0, 160);
  }

  void write(const RandomOperand& operand, int i, double ready) {
    if (!operand.inArray) {
      scalars_[operand.variableIndex] = ready;
      return;
    }
    ElementState& element = getElement(operand, i);
    element = {true, ready, scheduleOperation(std::max(ready, element.freeAt), 160) - 160 + 1};
  }

  double iterationStart_ = 0;
  std::array<double, 3> scalars_{};
  std::map<std::pair<int, int>, ElementState> elements_;
};

} // namespace

class LoopSimulationTest : public QObject {
  Q_OBJECT

private slots:
  void iiAndCyclesMatchReferenceScheduler() {
    std::mt19937 random(11);
    std::set<double> seen;
    for (int trial = 0; trial < 150; ++trial) {
      const RandomLoop loop(random);
      const int n = 240;
      const LoopReport report = buildReport(loop.generateSource(), n);
      const double ii = report.loops.at(0).ii.value();
      const double simulated = ReferenceScheduler(loop, n, ii).end;
      QVERIFY2(simulated == report.cycles,
               std::format("{} against {}\n{}", *report.cycles, simulated, loop.generateSource())
                   .c_str());
      seen.insert(ii);
      if (ii == 1) continue;
      // One cycle less, and the work falls ever further behind.
      const int unrolledIterationCount = 1200 / loop.unroll;
      QVERIFY2(ReferenceScheduler(loop, 2400, ii - 1).end -
                       ReferenceScheduler(loop, 1200, ii - 1).end >
                   unrolledIterationCount * (ii - 1),
               loop.generateSource().c_str());
    }
    QVERIFY(seen.size() >= 10);
  }
};

RAFTER_TEST(LoopSimulationTest)
#include "loop_simulation_test.moc"
