#include "core/kernel/gallery.h"
#include "tests/core/kernel/count_helpers.h"
#include "tests/support/test.h"

#include <format>

using namespace rafter;
using namespace rafter::test;

namespace {

std::string formatResolvedSizes(const std::string& code, const NamedSizes& given = {}) {
  const LoopNest nest = parseNest(code);
  const SizeValues values = resolveSizes(nest, given, testFootprint).values;
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    parts.push_back(std::format("{}={}", nest.sizes[i].name, values[i]));
  std::ranges::sort(parts);
  return joinWithSpaces(parts);
}

ArrayShape computeShapeOfArrayA(const std::string& parameters, const std::string& body) {
  const LoopNest nest = parseNest("void f(int n, " + parameters + ") {" + body + "}");
  const auto a = std::ranges::find(nest.arrays, "a", &Array::name) - nest.arrays.begin();
  return computeArrayShapes(nest, resolveSizes(nest, {{"n", 100}}, testFootprint).values)
      .at(static_cast<std::size_t>(a));
}

} // namespace

class SizesTest : public QObject {
  Q_OBJECT

private slots:
  // 100 rows of 64 doubles are 51 200 B.
  void memsetOfWholeMatrixStaysWithinItsExtents() {
    const auto computeShape = [](const std::string& byteCount) {
      return computeShapeOfArrayA("double a[n][64]", "memset(a, 0, " + byteCount + ");");
    };
    QVERIFY(!computeShape("n * 64 * sizeof(double)").mayOverrun);
    QCOMPARE(computeShape("n * 64 * sizeof(double)").bytes, 51'200U);
    QVERIFY(computeShape("n * 65 * sizeof(double)").mayOverrun);
  }

  void defaultIsSmallestRoundSizeReachingFootprint() {
    QCOMPARE(formatResolvedSizes(findGalleryKernel("daxpy")->source.text), "n=10000000");
    QCOMPARE(formatResolvedSizes(findGalleryKernel("five_point")->source.text),
             "cols=5000 rows=5000");
    QCOMPARE(formatResolvedSizes(findGalleryKernel("five_point")->source.text, {{"rows", 100}}),
             "cols=200000 rows=100");
    const LoopNest nest = parseNest(findGalleryKernel("daxpy")->source);
    VERIFY_CONTAINS(resolveSizes(nest, {}, testFootprint).assumptions,
                    "n = 10\u00a0000\u00a0000: large enough to reach DRAM");
    QVERIFY(resolveSizes(nest, {{"n", 5}}, testFootprint).assumptions.empty());
  }

  void blocksMarginsAndTimeStepsStaySmall() {
    QCOMPARE(formatResolvedSizes(findGalleryKernel("matmul_blocked")->source.text),
             "block=32 n=3000");
    QCOMPARE(formatResolvedSizes(
                 "void f(int steps, int n, int r, double *a) { for (int t = 0; t < steps; t++)"
                 " for (int i = r; i < n - r; i++) a[i] += a[i + r]; }"),
             "n=20000000 r=2 steps=10");
  }

  void windowsOffsetsAndFlagsStaySmall() {
    QCOMPARE(
        formatResolvedSizes("void f(int n, int k, float *x, float *y) { for (int i = 0; i < n; i++)"
                            " for (int j = 0; j < k; j++) y[i] += x[i + j]; }"),
        "k=3 n=20000000");
    QCOMPARE(formatResolvedSizes(
                 "void f(int n, int row, int twice, double a[n][n]) { for (int j = 0; j < n; j++)"
                 " if (twice > 0) a[row][j] *= 2; }"),
             "n=5000 row=1 twice=1");
    QCOMPARE(
        formatResolvedSizes("void f(int m, int n, int ld, double *a) { for (int i = 0; i < m; i++)"
                            " for (int j = 0; j < n; j++) a[i * ld + j] *= 2; }"),
        "ld=5000 m=5000 n=5000");
  }

  void defaultRespectsDeclaredExtents() {
    const std::string loops = "{ for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) ";
    QCOMPARE(
        formatResolvedSizes("void f(int n, int m, double a[70][33])" + loops + "a[i][j] += 1; }"),
        "m=33 n=70");
    QCOMPARE(
        formatResolvedSizes("void f(int n, int m, double a[][16])" + loops + "a[i][j] += 1; }"),
        "m=16 n=1500000");
    QCOMPARE(formatResolvedSizes("void f(int n, int m, double a[4096])" + loops +
                                 "a[i * m + j] += 1; }"),
             "m=64 n=64");
    QCOMPARE(formatResolvedSizes(
                 "double a[900000000]; void f(int n) { for (int i = 0; i < n; i++) a[i] += 1; }"),
             "n=20000000");
  }

  void defaultRespectsBlockStepsAndDivisors() {
    const std::string blocks =
        " for (int s = 0; s < n; s += block) for (int i = 0; i < block; i++) a[s + i] += 1; }";
    QCOMPARE(formatResolvedSizes("void f(int n, double *a) { enum { block = 4096 };" + blocks),
             "block=4096 n=20000768");
    QCOMPARE(formatResolvedSizes("void f(int n, int block, double *a) {" + blocks, {{"n", 1000}}),
             "block=25 n=1000");
    QCOMPARE(
        formatResolvedSizes("void f(int n, int groups, double *a, double *b) { for (int i = 0; i < "
                            "n; i++) a[i] += b[i / (n / groups)]; }",
                            {{"n", 12}}),
        "groups=12 n=12");
  }

  void defaultIsPowerOfTwoWhereCodeNeedsOne() {
    QCOMPARE(
        formatResolvedSizes("void f(int n, double *a) { for (int i = 0; i < n; i++) a[i] += a[(i + "
                            "1) & (n - 1)]; }"),
        "n=16777216");
    QCOMPARE(
        formatResolvedSizes("void f(int n, double *a) { for (int h = n / 2; h > 0; h /= 2) for "
                            "(int i = 0; i < h; i++) a[i] += a[i + h]; }"),
        "n=16777216");
    QCOMPARE(
        formatResolvedSizes(
            "void f(int levels, double *a) { for (int i = 0; i < 1 << levels; i++) a[i] += 1; }"),
        "levels=24");
  }

  // 2^24 doubles are the first power of two past the footprint, as for the loops above.
  void lengthThatIsHalvedIntoStepsIsLarge() {
    const std::string stages =
        "void f(int n, double *a) { for (int half = n / 2; half >= 1; half /= 2)";
    QCOMPARE(formatResolvedSizes(stages + " for (int s = 0; s < n; s += 2 * half)"
                                          " for (int k = 0; k < half; k++)"
                                          " a[s + k] += a[s + k + half]; }"),
             "n=16777216");
    QCOMPARE(formatResolvedSizes(stages + " for (int k = 0; k < half; k++)"
                                          " for (int i = k; i < n; i += 2 * half)"
                                          " a[i] += a[i + half]; }"),
             "n=16777216");
    QCOMPARE(formatResolvedSizes("void f(int n, int block, double *a) {"
                                 " for (int s = block; s >= 1; s /= 2)"
                                 " for (int i = 0; i < n; i += s) a[i] += 1; }"),
             "block=32 n=20000000");
  }

  // Two loads and a store of 8 bytes in each of n^4 iterations pass 2^64 at n = 29,609.
  void defaultIsCountable() {
    QCOMPARE(
        formatResolvedSizes(
            "void f(int n, double *a) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)"
            " for (int k = 0; k < n; k++) for (int l = 0; l < n; l++) a[l] += a[i]; }"),
        "n=20000");
  }

  void loopWithoutArraysDefaultsToMillionIterations() {
    QCOMPARE(
        formatResolvedSizes("double f(int n) { double s = 0; for (int i = 0; i < n; i++) s += 1.0 "
                            "/ i; return s; }"),
        "n=1000000");
  }

  void explicitSizeOverridesSourceValue() {
    const std::string code =
        "#define N 64\nvoid f(double *a) { for (int i = 0; i < N; i++) a[i] += 1; }";
    QCOMPARE(formatResolvedSizes(code), "N=64");
    QCOMPARE(formatResolvedSizes(code, {{"N", 7}}), "N=7");
  }

  void rejectsSizeOutsideTypeRange() {
    VERIFY_CONTAINS(captureErrorMessage([] {
                      formatResolvedSizes(findGalleryKernel("matvec")->source.text,
                                          {{"n", 3'000'000'000}});
                    }),
                    "2\u00a0147\u00a0483\u00a0647");
  }

  void infersExtentsFromSubscripts() {
    const std::string i = "for (int i = 0; i < n; i++) ";
    QCOMPARE(computeShapeOfArrayA("double *a", i + "for (int j = 0; j < i; j++) a[i * n + j] = 0;")
                 .bytes,
             8U * 9999);
    QCOMPARE(
        computeShapeOfArrayA(
            "double *a",
            "for (int s = 0; s < n; s += 32) for (int i = s; i < s + 32 && i < n; i++) a[i] = 0;")
            .bytes,
        800U);
    QCOMPARE(computeShapeOfArrayA("double *a", i + "if (i > 0) a[i - 1] = 0;").bytes, 792U);
    QCOMPARE(computeShapeOfArrayA("double *a", i + "a[(i + 1) % n] = 0;").bytes, 800U);
    QVERIFY(computeShapeOfArrayA("double **a", i + "for (int j = 0; j < 7; j++) a[i][j] = 0;")
                .extents == (std::vector<std::int64_t>{100, 7}));
    const ArrayShape before = computeShapeOfArrayA("double *a", i + "a[i - 2] = 0;");
    QCOMPARE(before.lowestElement, -2);
    QCOMPARE(before.bytes, 800U);
  }

  void usesDeclaredExtentUnlessOverrun() {
    const std::string fill = "for (int i = 0; i < n; i++) a[i][0] = 0;";
    QCOMPARE(computeShapeOfArrayA("float a[200][3]", fill).bytes, 2400U);
    QVERIFY(!computeShapeOfArrayA("float a[200][3]", fill).mayOverrun);
    QCOMPARE(computeShapeOfArrayA("float a[50][3]", fill).bytes, 1200U);
    QVERIFY(computeShapeOfArrayA("float a[50][3]", fill).mayOverrun);
  }

  void marksIndirectExtentAsAssumed() {
    const ArrayShape shape =
        computeShapeOfArrayA("double *a, int *at", "for (int i = 0; i < n; i++) a[at[i]] = 0;");
    QCOMPARE(shape.bytes, 800U);
    QVERIFY(shape.isExtentAssumed);
    QCOMPARE(computeShapeOfArrayA("int *a, unsigned char *at",
                                  "for (int i = 0; i < 9 * n; i++) a[at[i]]++;")
                 .bytes,
             1024U);
  }
};

RAFTER_TEST(SizesTest)
#include "sizes_test.moc"
