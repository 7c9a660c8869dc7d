#include "core/base/files.h"
#include "tests/core/run/run_helpers.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

using namespace rafter;

// Each kernel copies its input to `out`. As its process ends, the code counts the elements that
// hold one of Rafter's values: so the kernel was called, with the size asked for and with data.
class HarnessTest : public QObject {
  Q_OBJECT

  static std::string addOutputCounter(const std::string& kernel, const std::string& file) {
    return "#include <stdio.h>\n"
           "double out[2000];\n"
           "void setup(void) { for (int q = 0; q < 2000; q++) out[q] = -1; }\n"
           "__attribute__((destructor)) static void tell(void) {\n"
           "  int filled = 0;\n"
           "  for (int q = 0; q < 2000; q++) filled += out[q] >= 0.4 && out[q] < 1;\n"
           "  FILE *file = fopen(\"" +
           file +
           "\", \"w\");\n"
           "  fprintf(file, \"%d\", filled);\n"
           "  fclose(file);\n"
           "}\n" +
           kernel;
  }

private slots:
  void callsTheKernel_data() {
    QTest::addColumn<QString>("kernel");
    QTest::addColumn<QString>("size");
    const auto addRow = [](const char* name, const char* size, const char* kernel) {
      QTest::newRow(name) << kernel << size;
    };
    addRow("pointer and scalar", "n",
           "static void work(const long n, const float s, const float *restrict const a) {"
           " for (long i = 0; i < n; i++) out[i] = s * a[i]; }");
    addRow(
        "variable-length array", "n",
        "double work(int n, double a[3][n]) { for (int i = 0; i < n; i++) out[i] = a[2][i]; return "
        "out[0]; }");
    addRow(
        "macro and global array", "N",
        "#define N 10\ndouble a[N];\nvoid work(void) { for (int i = 0; i < N; i++) out[i] = a[i]; "
        "}");
    addRow("constant and global pointer", "n",
           "const int n = 10; double *a;\nvoid work(void) { for (int i = 0; i < n; i++) out[i] = "
           "a[i]; }");
    addRow(
        "global size and scalar", "n",
        "int n; double s; double a[1000];\nvoid work(void) { for (int i = 0; i < n; i++) out[i] = "
        "s * a[i]; }");
    addRow("table with its own values", "n",
           "static const double w[2] = {0.25, 0.25};\n"
           "void work(int n) { for (int i = 0; i < n; i++) out[i] = w[0] + w[1]; }");
    addRow("before the pointer", "n",
           "void work(int n, double *a) { for (int i = 0; i < n; i++) out[i] = a[i - 600]; }");
    addRow("row pointers", "n",
           "void work(int n, double **a) { for (int i = 0; i < n; i++) out[i] = a[i][2]; }");
    addRow("array of structs", "n",
           "struct p { char tag; double x; };\n"
           "void work(int n, struct p *a) { for (int i = 0; i < n; i++) out[i] = a[i].x; }");
    addRow(
        "pointer to a struct", "n",
        "struct grid { int n; double s; double *a; };\n"
        "void work(const struct grid *g) { for (int i = 0; i < g->n; i++) out[i] = g->s * g->a[i]; "
        "}");
    addRow(
        "indices", "n",
        "void work(int n, const int *at, const double a[n]) { for (int i = 0; i < n; i++) out[i] = "
        "a[at[i]]; }");
    addRow(
        "a main of its own", "n",
        "void elsewhere(void);\nvoid work(int n, double *a) { for (int i = 0; i < n; i++) out[i] = "
        "a[i]; }\n"
        "int main(void) { elsewhere(); return 0; }");
    addRow("vector", "a_size",
           "#include <vector>\nvoid work(const std::vector<double>& a) {"
           " for (unsigned long i = 0; i < a.size(); i++) out[i] = a[i]; }");
    addRow(
        "complex scalar", "n",
        "#include <complex>\nvoid work(int n, std::complex<double> s, const std::complex<double> "
        "*a) {"
        " for (int i = 0; i < n; i++) out[i] = (s * a[i]).real(); }");
    addRow("nested vectors", "n",
           "#include <vector>\nvoid work(int n, std::vector<std::vector<float>>& a) {"
           " for (int i = 0; i < n; i++) out[i] = a[i][3]; }");
    addRow("template", "n",
           "template <class T> void work(int n, T s, const T *a) {"
           " for (int i = 0; i < n; i++) out[i] = s * a[i]; }");
    addRow("reference to a sized array", "N",
           "#define N 10\nconstexpr int unused = 0;\nvoid work(const double (&a)[2][N]) {"
           " for (int i = 0; i < N; i++) out[i] = a[1][i]; }");
  }

  void callsTheKernel() {
    QFETCH(QString, kernel);
    QFETCH(QString, size);
    const test::TestDirectory directory;
    const std::string file = directory.getFilePath("count");
    const std::string errorMessage = test::captureErrorMessage([&] {
      const KernelTiming timing = test::timeKernelSource(
          addOutputCounter(kernel.toStdString(), file), {{size.toStdString(), 777}});
      QVERIFY(timing.notes.empty());
    });
    QVERIFY2(errorMessage.empty(), errorMessage.c_str());
    QCOMPARE(std::stoi(readFile(file, 100)), 777);
  }

  void passesSetupParametersByName() {
    const std::string text = "#include <stdio.h>\n#include <stdlib.h>\n"
                             "void work(int n, const double *a, double *b) { for (int i = 0; i < "
                             "n; i++) b[i] = a[i]; }\n"
                             "void setup(double *b, int n) { fprintf(stderr, \"n %d, offset %d\", "
                             "n, (int)((long)b % 64)); abort(); }";
    VERIFY_CONTAINS(test::captureErrorMessage([&] { test::timeKernelSource(text, {{"n", 42}}); }),
                    "n 42, offset 0");
  }

  void rejectsUnknownSetupParameter() {
    const std::string text =
        "void work(int n, double *a) { for (int i = 0; i < n; i++) a[i] = 1; }\n"
        "void setup(double *x) {}";
    VERIFY_CONTAINS(test::captureErrorMessage([&] { test::timeKernelSource(text, {}); }),
                    "`setup` takes x");
  }

  // A sum that the compiler removes is no loop, and so cannot be a vectorised one.
  void keepsAnUnusedResultAlive_data() {
    QTest::addColumn<QString>("kernel");
    QTest::newRow("bare") << "for (int i = 0; i < n; i++) s += a[i] * b[i];";
    QTest::newRow("local") << "int work(int n, double *a) { double s = 0;\n"
                              "for (int i = 0; i < n; i++) s += a[i];\nreturn 0; }";
    QTest::newRow("local array") << "void work(double *a) { double b[500];\n"
                                    "for (int i = 0; i < 500; i++) b[i] = 2 * a[i];\n}";
  }
  void keepsAnUnusedResultAlive() {
    QFETCH(QString, kernel);
    const RunRequest fastMath{.settings = {.flags = {"-O3", "-ffast-math"}}};
    QCOMPARE(test::timeKernelSource(kernel.toStdString(), {}, fastMath).vectorized, true);
  }
};

RAFTER_TEST(HarnessTest)
#include "harness_test.moc"
