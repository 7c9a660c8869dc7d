#include "core/base/files.h"
#include "core/kernel/traversal.h"
#include "core/symbolic/evaluate.h"
#include "tests/core/frontend/count_helpers.h"
#include "tests/support/test.h"

#include <algorithm>

using namespace rafter;
using test::parseNest;

// What the counts cannot show: which elements are touched, and what is said about loops and sizes.
class LoopNestTest : public QObject {
  Q_OBJECT

  static void appendAccessTrace(const LoopNest& nest, const Block& block, const SizeValues& sizes,
                                std::vector<std::int64_t>& inductionValues, std::string& text) {
    const auto value = [&](const Expr& expr) { return evaluateExpr(expr, sizes, inductionValues); };
    for (const Node& node : block) {
      if (const auto* loop = std::get_if<Loop>(&node)) {
        for (auto& iteration = inductionValues[loop->id] = 0; iteration < value(loop->tripCount);
             ++iteration)
          appendAccessTrace(nest, loop->body, sizes, inductionValues, text);
      } else if (const auto* branch = std::get_if<Branch>(&node)) {
        appendAccessTrace(nest,
                          value(branch->condition) != 0 ? branch->thenBlock : branch->elseBlock,
                          sizes, inductionValues, text);
      } else if (const auto& access = std::get<Operation>(node).access) {
        text += (text.empty() ? "" : " ") + nest.arrays[access->array].name;
        for (const Expr& subscript : access->subscripts)
          text += "[" + std::to_string(value(subscript)) + "]";
        if (access->offset != 0) text += "+" + std::to_string(access->offset);
      }
    }
  }

  static std::string traceAccesses(const std::string& source, const NamedSizes& sizes = {}) {
    const LoopNest nest = parseNest(source);
    std::vector<std::int64_t> inductionValues(nest.loopCount);
    std::string text;
    appendAccessTrace(nest, nest.body, resolveSizes(nest, sizes, 1).values, inductionValues, text);
    return text;
  }

  static std::vector<Loop> collectLoops(const LoopNest& nest) {
    std::vector<Loop> loops;
    forEachNode(nest.body, [&](const Node& node, const IterationDomain&) {
      if (const auto* loop = std::get_if<Loop>(&node)) loops.push_back(*loop);
    });
    return loops;
  }

  static const Array& findArray(const LoopNest& nest, const std::string& name) {
    return nest.arrays.at(std::ranges::find(nest.arrays, name, &Array::name) - nest.arrays.begin());
  }

  static std::string formatSizeNames(const LoopNest& nest) {
    std::string names;
    for (const Size& size : nest.sizes) names += size.name + (size.requiresReparse ? "! " : " ");
    return names;
  }

private slots:
  void countsTheLectureStencil() {
    const auto counts = test::countKernel(
        readFile(test::getSourcePath("tests/fixtures/kernels/lecture_stencil.c"), maxSourceBytes),
        {{"rows", 3}, {"cols", 3}});
    QCOMPARE(counts.flops, 5U);
    QCOMPARE(counts.loadBytes, 20U);
    QCOMPARE(counts.storeBytes, 4U);
  }

  void tracksPointerAndIndexRecurrences() {
    QCOMPARE(
        traceAccesses("void f(float *a) { float *p = a + 5; for (int i = 0; i < 3; i++, p -= 2) *p "
                      "= 0; p[9] = 0; }"),
        "a[5] a[3] a[1] a[8]");
    QCOMPARE(
        traceAccesses("void f(float *a) { int k = 1; for (int i = 0; i < 3; i++) for (int j = 0; j "
                      "<= i; j++) a[k++] = 0; }"),
        "a[1] a[2] a[3] a[4] a[5] a[6]");
    QCOMPARE(
        traceAccesses("void f(float *a) { int last = 7; for (int i = 0; i < 3; i++) { a[last] = 0; "
                      "last = i; } }"),
        "a[7] a[0] a[1]");
    QCOMPARE(traceAccesses(
                 "void f(float *a) { int r = 0; for (int i = 0; i < 4; i++) { a[r] = 0; r = (r "
                 "+ 1) % 3; } }"),
             "a[0] a[1] a[2] a[0]");
  }

  void tracksPointerSwaps() {
    QCOMPARE(
        traceAccesses("void f(float *a, float *b) { for (int t = 0; t < 3; t++) { b[t] = a[0]; "
                      "float *c = a; a = b; b = c; } }"),
        "a[0] b[0] b[0] a[1] a[0] b[2]");
    QCOMPARE(traceAccesses(
                 "void f(float *a, float *b, float *c) { for (int t = 0; t < 4; t++) { *a = 0; "
                 "float *d = a; a = b; b = c; c = d; } }"),
             "a[0] b[0] c[0] a[0]");
    QCOMPARE(
        traceAccesses("void f(float *a, float *b) { float *u[2] = {a, b}; for (int t = 0; t < 2; "
                      "t++) u[t % 2][4] = 0; }"),
        "u[0][4] u[1][4]");
  }

  void computesFieldAndRowAddresses() {
    QCOMPARE(
        traceAccesses("struct p { float x; double y; }; void f(struct p *a) { a[2].y = a[1].x; }"),
        "a[1] a[2]+8");
    QCOMPARE(
        traceAccesses("struct p { double m, r[2]; }; void f(struct p *a) { for (int d = 0; d < 2; "
                      "d++) a[3].r[d] = 0; }"),
        "a[3][1] a[3][2]");
    QCOMPARE(
        traceAccesses("void f(int n, void *v) { float (*a)[n] = v; a[2][1] = 0; }", {{"n", 10}}),
        "v[21]");
    QCOMPARE(
        traceAccesses("void f(float a[4][5]) { float *row = a[2]; row[3] = *(*(a + 1) + 4); }"),
        "a[1][4] a[2][3]");
    QCOMPARE(
        traceAccesses("kernel void f(global float *a, int n) { int i = get_global_id(0); if (i > 0 "
                      "&& i < n) a[i] = 0; }",
                      {{"n", 3}}),
        "a[1] a[2]");
  }

  void readsPragmas() {
    const LoopNest nest =
        parseNest("#define U 4\n"
                  "kernel void f(global float *a, global float *b, int n) {\n"
                  "  #pragma unroll U\n  #pragma ivdep safelen(8) array(b)\n"
                  "  for (int i = 0; i < n; i++) a[i] = b[i];\n"
                  "  #pragma unroll\n  for (int i = 0; i < 3; i++) a[i] = 0;\n"
                  "  __attribute__((opencl_unroll_hint(2))) for (int i = 0; i < n; i++) a[i] = 0;\n"
                  "  for (int i = 0; i < n; i++) a[i] = 0;\n}");
    const auto loops = collectLoops(nest);
    QCOMPARE(loops[0].range.line, 5);
    QCOMPARE(loops[0].pragmas.unroll, 4);
    QCOMPARE(loops[0].pragmas.safelen, 8);
    QCOMPARE(nest.arrays.at(loops[0].pragmas.ivdepArrays.at(0)).name, "b");
    QCOMPARE(loops[1].pragmas.unroll, 0);
    QCOMPARE(loops[2].pragmas.unroll, 2);
    QVERIFY(loops[0].pragmas.ivdep && !loops[3].pragmas.ivdep && !loops[3].pragmas.unroll);
    QCOMPARE(formatSizeNames(nest), "n U! ");
    QVERIFY(
        collectLoops(parseNest("#pragma omp parallel for\nfor (i = 0; i < n; i++) a[i] = 0;"))[0]
            .pragmas.ompParallel);
  }

  void distinguishesAddressSpacesAndAliasing() {
    const LoopNest nest =
        parseNest("kernel void f(global int *restrict a, global int *b, local int *c) {\n"
                  "  local int d[4]; for (int i = 0; i < 4; i++) { int e[2]; e[0] = a[i] + b[i] + "
                  "c[i] + d[i]; } }");
    QVERIFY(!findArray(nest, "a").mayAlias && findArray(nest, "b").mayAlias);
    QCOMPARE(findArray(nest, "b").space, AddressSpace::Global);
    QCOMPARE(findArray(nest, "c").space, AddressSpace::Local);
    QCOMPARE(findArray(nest, "d").space, AddressSpace::Local);
    QCOMPARE(findArray(nest, "e").space, AddressSpace::Private);
    QCOMPARE(findArray(nest, "e").declaredInLoop, 0);
    const LoopNest plain =
        parseNest("void f(int n, double a[restrict n][n], double b[n][n]) { a[0][0] = b[0][0]; }");
    QVERIFY(!findArray(plain, "a").mayAlias && findArray(plain, "b").mayAlias);
  }

  void keepsSizesSymbolic() {
    QCOMPARE(formatSizeNames(
                 parseNest("#define N 64\n#define X 1\nconst int m = 3;\ndouble a[N][2];\n"
                           "void f(int k) { for (int i = 0; i < N - m; i++) a[i][X] = k; }")),
             "N m ");
    QCOMPARE(formatSizeNames(
                 parseNest("#define N 64\nvoid f(double *a) {\n#if N > 8\nfor (int i = 0; i < "
                           "N; i++) a[i] = 0;\n#endif\n}")),
             "N! ");
    QCOMPARE(
        formatSizeNames(parseNest(
            "#define N 64\nvoid f(int n, double a[N]) { for (int i = 0; i < n; i++) a[i] = 0; }\n"
            "int main(void) { double a[N]; f(N, a); }")),
        "N ");
  }

  void derivedConstantsFollowTheirSize() {
    for (const std::string m : {"enum { M = N + 1 };", "const int M = N + 1;", "#define M (N + 1)"})
      QCOMPARE(test::countKernel("#define N 4\n" + m + "\nfor (i = 0; i < N * M; i++) a[i] += 1;",
                                 {{"N", 10}})
                   .flops,
               110U);
  }

  void spansIndexWrappedSource() {
    const LoopNest nest = parseNest(
        "#define N (2 * 8)\nconst int m = 3;\nfor (size_t i = 0; i < N * m; i++) a[i] = 0;");
    const auto definition = [&](std::size_t size) {
      const TextSpan span = nest.sizes.at(size).definition.value();
      return nest.wrappedSource.substr(span.begin, span.end - span.begin);
    };
    QCOMPARE(definition(0), "3");
    QCOMPARE(definition(1), "(2 * 8)");
    QCOMPARE(nest.wrappedSource.at(nest.bodyEnd), '}');
  }

  void rangesCoverOperatorsAndReferences() {
    const LoopNest nest = parseNest("for (i = 0; i < n; i++)\n  y[i] = 2 * x[i  + 1];");
    std::vector<std::pair<std::string, SourceRange>> found;
    forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain&) {
      if (operation.access || getFlopCount(operation) > 0)
        found.emplace_back(operation.text, operation.range);
    });
    const decltype(found) expected{
        {"x[i + 1]", {2, 14, 2, 23}}, {"", {2, 12, 2, 13}}, {"y[i]", {2, 3, 2, 7}}};
    QVERIFY(found == expected);
  }

  void allowsOverridingInferredTypes() {
    const LoopNest nest = parseNest({.text = "for (i = 0; i < n; i++) y[i] = x[at[i]] + z[i];",
                                     .types = {{"*", "float"}, {"z", "short"}}});
    QCOMPARE(findArray(nest, "y").elementBytes, 4);
    QCOMPARE(findArray(nest, "z").elementBytes, 2);
    QCOMPARE(findArray(nest, "at").scalar, ScalarType::Integer);
    VERIFY_CONTAINS(nest.assumptions.at(0), "float y[], x[]");
  }
};

RAFTER_TEST(LoopNestTest)
#include "nest_test.moc"
