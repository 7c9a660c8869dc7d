#include "core/base/files.h"
#include "core/kernel/gallery.h"
#include "core/machine/presets.h"
#include "core/workspace/fix_proposals.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

#include <algorithm>
#include <format>

using namespace rafter;
using namespace rafter::test;

class FixProposalsTest : public QObject {
  Q_OBJECT
  using Kind = LoopFix::Kind;

  Parser parser_;
  NestCache nests_{parser_};
  Machine machine_;
  const NamedSizes sizes_{{"n", 1000}};

  LoopReport buildReport(const KernelSource& source) {
    const auto parsed = nests_.getOrParse({.definition = source});
    if (!parsed->nest) throw InputError(parsed->diagnostics.at(0));
    return buildLoopReport(*parsed->nest, resolveSizes(*parsed->nest, sizes_, 1 << 20).values,
                           machine_);
  }

  FixProposal findProposal(const std::string& text, Kind kind) {
    const KernelSource source{.text = text};
    for (const FixProposal& proposal :
         buildFixProposals({.definition = source}, sizes_, machine_, buildReport(source), nests_))
      if (proposal.fix.kind == kind) return proposal;
    throw std::runtime_error("the fix is not suggested for " + text);
  }

  static std::string wrapInFunction(const std::string& body) {
    return "void f(double *restrict x, double *restrict y, long *restrict k, int n) {\n" + body +
           "\n}\n";
  }

  // Runs both versions at several sizes, on small integers, for which no order of operations
  // rounds.
  static void compareResults(const std::string& before, const std::string& after) {
    const QTemporaryDir directory;
    writeFile(directory.filePath("check.cpp").toStdString(),
              std::format("#define restrict\n"
                          "namespace before {{ {} }}\nnamespace after {{ {} }}\n",
                          before, after) +
                  R"(
      double x[2][20000], y[2][20000]; long k[2][20000];
      int main() {
        const int sizes[] = {0, 1, 5, 12, 13, 100};
        for (int n : sizes) {
          for (int v = 0; v < 2; v++)
            for (int i = 0; i < 20000; i++) { x[v][i] = i * 7 % 5 - 2; y[v][i] = i % 3; k[v][i] = i % 11; }
          before::f(x[0], y[0], k[0], n);
          after::f(x[1], y[1], k[1], n);
          for (int i = 0; i < 20000; i++)
            if (x[0][i] != x[1][i] || y[0][i] != y[1][i] || k[0][i] != k[1][i]) return 1;
        }
      })");
    const std::string program = directory.filePath("check").toStdString();
    QCOMPARE(runProgram({"c++", "-w", program + ".cpp", "-o", program}).exitCode, 0);
    QVERIFY2(runProgram({program}).exitCode == 0, after.c_str());
  }

private slots:
  void init() { machine_ = *preset(defaultFpgaId); }

  void appliedFixKeepsResultAndHasPromisedIi_data() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<Kind>("kind");
    QTest::addColumn<bool>("onCpu");
    const char* sum = "double s = 3;\nfor (int i = 0; i < n; i++)\n  s += x[i]; // term\n*y = s;";
    QTest::newRow("sum") << sum << Kind::PartialResults << false;
    QTest::newRow("sum on a CPU") << sum << Kind::PartialResults << true;
    QTest::newRow("product on one line")
        << "double a = 1, p = 2; for (int i = 0; i < n; i++) p = p * (y[i] + a); *x = p;"
        << Kind::PartialResults << false;
    QTest::newRow("conditional difference in a nest without braces")
        << "double s = 0;\nif (n > 1)\n  for (int i = 0; i < n; i++) {\n    if (x[i] > 0) s -= "
           "x[i];\n  }\nelse s = 9;\n*y = s;"
        << Kind::PartialResults << false;
    QTest::newRow("element") << "for (int i = 0; i < n; i++)\n  for (int j = 0; j < n; j++)\n"
                                "    y[i] += x[i * n + j];"
                             << Kind::PartialResults << true;
    QTest::newRow("subtotal") << "long t = 5;\nfor (int i = 0; i < n; i++)\n  for (int j = 0; j < "
                                 "n; j++)\n    t += k[i * n + j];\n*y = t;"
                              << Kind::PrivateAccumulator << false;
    QTest::newRow("subtotal of an element")
        << "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) k[0] += x[j] > 0;"
        << Kind::PrivateAccumulator << false;
    const char* mirror = "for (int i = 0; i < 128; i++)\r\n  k[128 - i] = k[i];";
    QTest::newRow("local copy") << mirror << Kind::LocalCopy << false;
    QTest::newRow("safelen") << mirror << Kind::Safelen << false;
    QTest::newRow("memory copies") << "long c[64];\nfor (int i = 0; i < 64; i++) c[i] = k[i];\n"
                                      "for (int r = 0; r < n; r++)\n  for (int j = 2; j < 64; j++) "
                                      "k[r * 64 + j] = c[j - 2] + c[j - 1] + c[j];"
                                   << Kind::MemoryCopies << false;
  }

  void appliedFixKeepsResultAndHasPromisedIi() {
    QFETCH(QString, body);
    QFETCH(Kind, kind);
    QFETCH(bool, onCpu);
    if (onCpu) {
      machine_ = *preset("opteron-x2-textbook");
      machine_.clockGhz = 2;
      machine_.latencies = {.add = 4, .multiply = 4, .divide = 20};
    }
    const std::string before = wrapInFunction(body.toStdString());
    const FixProposal proposal = findProposal(before, kind);
    QVERIFY2(proposal.fixedSource, (proposal.note.id + "\n" + proposal.code).c_str());
    const LoopReport after = buildReport(*proposal.fixedSource);
    QVERIFY(std::ranges::any_of(after.loops,
                                [&](const LoopEntry& loop) { return loop.ii == proposal.fix.ii; }));
    QVERIFY(after.cycles < buildReport({.text = before}).cycles);
    compareResults(before, proposal.fixedSource->text);
  }

  void galleryFixesGiveTheirPromisedCycles() {
    for (const auto& [id, kind] : {std::pair{"copy_aliased", Kind::Restrict},
                                   {"running_total", Kind::PrivateAccumulator},
                                   {"double_sum", Kind::PartialResults},
                                   {"mirror", Kind::LocalCopy},
                                   {"bins", Kind::Safelen}}) {
      const FixProposal proposal = findProposal(findGalleryKernel(id)->source.text, kind);
      QVERIFY2(proposal.fixedSource, (proposal.note.id + "\n" + proposal.code).c_str());
      VERIFY_WITHIN(*buildReport(*proposal.fixedSource).cycles, proposal.fix.cycles, 0.04);
    }
  }

  void rewriteKeepsLayoutAndComments() {
    QCOMPARE(findProposal(wrapInFunction("  long t = 0;\n"
                                         "  for (int i = 0; i < n; i++)\n"
                                         "    for (int j = 0; j < n; j++)\n"
                                         "      t += k[i * n + j]; // cell\n"
                                         "  *y = t;"),
                          Kind::PrivateAccumulator)
                 .code,
             "  for (int i = 0; i < n; i++) {\n"
             "    long subtotal = 0;\n"
             "    for (int j = 0; j < n; j++)\n"
             "      subtotal += k[i * n + j]; // cell\n"
             "    t += subtotal;\n"
             "  }\n");
  }

  void unsafeRewriteIsOnlyShown() {
    const auto verifyShown = [&](const std::string& text, Kind kind, const char* note,
                                 const char* code) {
      const FixProposal proposal = findProposal(text, kind);
      QVERIFY(!proposal.fixedSource);
      QCOMPARE(proposal.note.id, note);
      VERIFY_CONTAINS(proposal.code, code);
    };
    const std::string mirror = wrapInFunction("for (int i = 0; i < n; i++) k[n - i] = k[i];");
    verifyShown(mirror, Kind::LocalCopy, "rewrite.variable-extent", "long k_local[1001];");
    verifyShown(mirror, Kind::Safelen, "rewrite.variable-distance", "safelen(2)");
    verifyShown("void f(int n, int *a, int *b) { for (int i = 0; i < n; i++) a[i] = b[i]; }\n"
                "void f(int n, int *a, int *b);\n#if 0\nvoid g(int *v) { f(9, v + 1, v); }\n#endif",
                Kind::Restrict, "rewrite.overlapping-call", "int *restrict a, int *restrict b");
    verifyShown(wrapInFunction("double s = 0;\n#pragma omp parallel for reduction(+: s)\n"
                               "for (int i = 0; i < n; i++) s += x[i];\n*y = s;"),
                Kind::PartialResults, "rewrite.parallel-loop", "s_part[12] += x[i];");
    verifyShown(wrapInFunction("long c[64];\nfor (int i = 0; i < 64; i++) c[i] = k[i];\n"
                               "for (int j = 2; j < 64; j++) k[j] = c[j - 2] + c[j - 1] + c[j];"),
                Kind::MemoryCopies, "rewrite.slower", "c[j - 2] + c_copy[j - 1] + c[j]");
    verifyShown("#define ADD(v) s += v\n" +
                    wrapInFunction("double s = 0; for (int i = 0; i < n; i++) ADD(x[i]); *y = s;"),
                Kind::PartialResults, "rewrite.unsupported-form", "part[STAGES]");
  }

  void orderDependentUpdateIsNotSplit() {
    const auto isSplit = [&](const std::string& update) {
      const KernelSource source{.text =
                                    "#include <math.h>\n" +
                                    wrapInFunction("double s = 0;\nfor (int i = 0; i < n; i++) { " +
                                                   update + " }\n*y = s;")};
      return std::ranges::any_of(
          buildFixProposals({.definition = source}, sizes_, machine_, buildReport(source), nests_),
          [](const FixProposal& proposal) { return proposal.fixedSource.has_value(); });
    };
    QVERIFY(isSplit("s = x[i] + s;"));
    QVERIFY(isSplit("s = fmax(s, x[i]);"));
    QVERIFY(isSplit("s = fmax(x[i], s);"));
    QVERIFY(!isSplit("if (k[i] == 0) s = x[i] + y[i]; s += x[i];"));
    QVERIFY(!isSplit("s = fmin(fmax(s, x[i]), y[i]);"));
    QVERIFY(!isSplit("s = fmax(s, x[i]); s = fmin(s, y[i]);"));
  }
};

RAFTER_TEST(FixProposalsTest)
#include "fix_proposals_test.moc"
