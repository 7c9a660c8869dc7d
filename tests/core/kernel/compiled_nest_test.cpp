#include "core/base/files.h"
#include "tests/core/kernel/count_helpers.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

#include <format>
#include <random>

using namespace rafter;
using namespace rafter::test;

namespace {

// Seeded C as people write it, over the types `real` and `array`.
class RandomFunctionGenerator {
public:
  explicit RandomFunctionGenerator(unsigned seed) : random_(seed) {}

  std::string generateFunction(const std::string& name) {
    return std::format("real {}(int n, real s, array a, array b) {{\n{}{}return s;\n}}\n", name,
                       generateLoop(3), generateLoop(1));
  }

private:
  int nextBelow(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  std::string pickOne(const std::vector<std::string>& texts) {
    return texts[random_() % texts.size()];
  }
  std::string pickInductionVariable() {
    return inductionVariables_.empty() ? "n" : pickOne(inductionVariables_);
  }

  // `@` is an enclosing induction variable, `#` a small number, and `$` the name of a new one.
  std::string expandPattern(const std::string& pattern, const std::string& name = {}) {
    std::string text;
    for (const char c : pattern)
      text += c == '@'   ? pickInductionVariable()
              : c == '#' ? std::to_string(2 + nextBelow(4))
              : c == '$' ? name
                         : std::string(1, c);
    return text;
  }

  std::string generateUpperBound() {
    return expandPattern(pickOne(
        {"n", "n - #", "@", "@ + #", "n - @", "MIN(@ + #, n)", "@ % #", "(n + @) / #", "#"}));
  }
  std::string generateLowerBound() {
    return expandPattern(pickOne({"0", "0", "1", "@", "@ + 1", "@ / 2", "@ % 2", "MAX(0, @ - #)"}));
  }
  std::string generateCondition() {
    return expandPattern(
        pickOne({"@ < @", "@ == @", "@ != #", "(@ + @) % # == 1", "@ > # && @ < n - 2",
                 "@ == 0 || @ >= n - #", "!(@ & 1)", "2 * @ <= n"}));
  }

  std::string generateLoop(int depth) {
    const std::string name = "i" + std::to_string(++nameCount_);
    const std::string from = generateLowerBound();
    const std::string to = generateUpperBound();
    const std::string head = expandPattern(
        pickOne({"for (int $ = {0}; $ < {1}; $++)", "for (int $ = {0}; $ <= {1}; $ += #)",
                 "for (int $ = {1}; $ > {0}; --$)", "for (int $ = {1}; $ >= {0}; $ -= #)",
                 "for (int $ = {0}; $ < {1} && $ < n; $ = $ + 1)",
                 "int $ = {0} - 1;\nwhile (++$ < {1})"}),
        name);
    inductionVariables_.push_back(name);
    std::string body = nextBelow(5) == 0 ? "if (" + generateCondition() + ") continue;\n" : "";
    for (int count = 1 + nextBelow(2); count > 0; --count) body += generateStatement(depth);
    inductionVariables_.pop_back();
    return std::vformat(head, std::make_format_args(from, to)) + " {\n" + body + "}\n";
  }

  std::string generateStatement(int depth) {
    const int choice = depth == 0 ? 0 : nextBelow(5);
    if (choice == 0)
      return expandPattern(pickOne({"s += a[@] * b[@ + #];\n", "a[@ * n + @] = s / b[@ % #] - s;\n",
                                    "b[n - @] = -a[@];\n", "s = s * s;\n"}));
    if (choice > 1) return generateLoop(depth - 1);
    const std::string head = "if (" + generateCondition() + ") {\n";
    const std::string then = generateStatement(depth - 1);
    return head + then + "} else {\n" + generateStatement(0) + "}\n";
  }

  std::mt19937 random_;
  std::vector<std::string> inductionVariables_;
  int nameCount_ = 0;
};

constexpr const char* clipMacros =
    "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n#define MAX(a, b) ((a) > (b) ? (a) : (b))\n";
constexpr const char* plainTypes = "typedef double real;\ntypedef double *array;\n";
constexpr const char* countingTypes = R"(
extern "C" int printf(const char*, ...);
long flops, bytes;
struct real {};
real flop() { ++flops; return {}; }
real operator*(real, real) { return flop(); }
real operator/(real, real) { return flop(); }
real operator-(real, real) { return flop(); }
real operator+=(real, real) { return flop(); }
real operator-(real) { return {}; }
struct array { real operator[](int) { bytes += 8; return {}; } };
void report(real) { printf("%ld %ld\n", flops, bytes); flops = bytes = 0; }
)";

} // namespace

class CompiledNestTest : public QObject {
  Q_OBJECT

private slots:
  // The oracle is the system's compiler, with number types that tally what is done to them.
  void countsMatchCompiledProgram() {
    const int nests = std::max(120, qEnvironmentVariableIntValue("RAFTER_NESTS"));
    const std::vector<int> sizes{0, 5, 17};
    std::vector<std::string> functions;
    std::string calls;
    for (int seed = 0; seed < nests; ++seed) {
      functions.push_back(RandomFunctionGenerator(static_cast<unsigned>(seed))
                              .generateFunction(std::format("f{}", seed)));
      for (const int n : sizes)
        calls += std::format("report(f{}({}, {{}}, {{}}, {{}}));\n", seed, n);
    }
    const QTemporaryDir directory;
    writeFile(directory.filePath("nests.cpp").toStdString(),
              std::format("{}{}{}int main() {{\n{}}}\n", clipMacros, countingTypes,
                          joinWithSpaces(functions), calls));
    const std::string program = directory.filePath("nests").toStdString();
    const test::ProcessResult compiled = test::runProgram({"c++", "-o", program, program + ".cpp"});
    QVERIFY2(compiled.exitCode == 0, compiled.standardError.c_str());
    QStringList outputLines = QString::fromStdString(test::runProgram({program}).standardOutput)
                                  .split('\n', Qt::SkipEmptyParts);
    QCOMPARE(outputLines.size(), nests * std::ssize(sizes));
    QVERIFY(outputLines.count("0 0") < outputLines.size() / 2);

    for (const std::string& function : functions) {
      const ParseResult parsed = parse({.text = std::string(clipMacros) + plainTypes + function});
      if (!parsed.nest)
        QFAIL((formatDiagnostic(parsed.diagnostics.at(0)) + "\n" + function).c_str());
      for (const int n : sizes) {
        const Counts counts = computeCounts(*parsed.nest, SizeValues(parsed.nest->sizes.size(), n),
                                            CountRule::EveryReference);
        const QString counted = QString("%1 %2").arg(counts.flops).arg(counts.ruleBytes);
        const QString expected = outputLines.takeFirst();
        QVERIFY2(
            counted == expected,
            qPrintable(
                QString("n = %1: %2, not %3\n%4").arg(n).arg(counted, expected, function.c_str())));
      }
    }
  }
};

RAFTER_TEST(CompiledNestTest)
#include "compiled_nest_test.moc"
