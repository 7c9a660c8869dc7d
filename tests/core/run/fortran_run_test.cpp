#include "tests/core/run/run_helpers.h"
#include "tests/support/test.h"

using namespace rafter;

class FortranRunTest : public QObject {
  Q_OBJECT

  static KernelSource makeSource(const std::string& text, int line = 0) {
    return {.text = text,
            .language = Language::Fortran,
            .lines = line > 0 ? std::optional(LineRange{line, line}) : std::nullopt};
  }

private slots:
  // Each kernel stops unless its size is 77 and its arrays have data. Subscripts are checked.
  void runsWithChosenSize_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("size");
    QTest::addColumn<int>("line");
    const QString loop = "do i = 1, n\nif (n /= 77 .or. x(i) < 1e-30) stop 3\n"
                         "y(i) = 2 * x(i)\nend do\n";
    QTest::newRow("bare loop") << loop << "n" << 0;
    QTest::newRow("subroutine") << "pure subroutine f(n, x, y)\ninteger, intent(in) :: n\n"
                                   "real, intent(in) :: x(n)\nreal, intent(out) :: y(n)\n"
                                   "if (n < 1) return\n" +
                                       loop + "return\nend\n"
                                << "n" << 0;
    QTest::newRow("function") << "real function f(n, x)\nreal :: x(*), y(n)\n" + loop +
                                     "f = y(n)\nend function\n"
                              << "n" << 0;
    QTest::newRow("assumed shape")
        << "module m\nprivate\ncontains\nsubroutine f(x, y)\nreal(8) :: x(:), y(:)\nn = size(x)\n" +
               loop + "end subroutine\nend module\n"
        << "x_size" << 0;
    QTest::newRow("module arrays")
        << "module d\ninteger, protected :: n\nreal, allocatable :: x(:), y(:)\nend module\n"
           "subroutine f\nuse d\n" +
               loop + "end\n"
        << "n" << 0;
    QTest::newRow("parameter") << "program p\ninteger, parameter :: n = 10\nreal :: x(n), y(n)\n" +
                                      loop + "print *, y(n + 1)\nend program p\n"
                               << "n" << 0;
    QTest::newRow("lines of a program")
        << "program p\nuse mpi\nreal, allocatable :: x(:), y(:)\ncall mpi_init(ierr)\n"
           "read *, n\nallocate(x(0:n), y(n))\nx = 0\ndo step = 1, 5\n" +
               loop + "end do\nstop 4\nend\n"
        << "n" << 9;
    QTest::newRow("internal procedure")
        << "program p\nreal, allocatable :: x(:), y(:)\ninteger :: n\nstop 4\ncall f\ncontains\n"
           "subroutine f\n" +
               loop + "end subroutine\nend program\n"
        << "n" << 8;
    QTest::newRow("derived type")
        << "module m\ntype grid\ninteger :: n\nreal, allocatable :: x(:)\nend type\ncontains\n"
           "subroutine f(g)\ntype(grid), intent(inout) :: g\ndo i = 1, g%n\n"
           "if (g%n /= 77 .or. g%x(i) < 1e-30) stop 3\ng%x(i) = g%x(i) + 1\nend do\n"
           "end subroutine\nend module\n"
        << "g_n" << 0;
    QTest::newRow("swapped pointers")
        << "program p\nreal, pointer :: x(:), y(:), t(:)\nread *, n\nallocate(x(n), y(n))\n"
           "do k = 1, 1\ndo i = 1, n\nif (n /= 77) stop 3\ny(i) = 1 - x(i)\nend do\nt => x; x => "
           "y; y => t\nend do\nend\n"
        << "n" << 5;
    QTest::newRow("move_alloc")
        << "program p\nreal, allocatable :: x(:), y(:), a(:)\nread *, n\nallocate(x(n), y(n))\n"
           "do k = 1, 1\ndo i = 1, n\nif (n /= 77) stop 3\ny(i) = 1 - x(i)\nend do\n"
           "call move_alloc(x, a); call move_alloc(y, x); call move_alloc(a, y)\nend do\nend\n"
        << "n" << 5;
    QTest::newRow("fixed form") << "      SUBROUTINE F\n      PARAMETER (N=9)\n"
                                   "      COMMON /C/ X(N), Y(N)\nC     A COMMENT\n"
                                   "      DO 10 I = 1, N\n"
                                   "      IF (N .NE. 77 .OR. X(I) .LT. 1E-30) STOP 3\n"
                                   "   10 Y(I) = 2 *\n     &  X(I)\n      RETURN\n      END\n"
                                << "n" << 0;
  }

  void runsWithChosenSize() {
    QFETCH(QString, text);
    QFETCH(QString, size);
    QFETCH(int, line);
    const KernelSource source = makeSource(text.toStdString(), line);
    const RunRequest request{.settings = {.flags = {"-O0", "-fcheck=bounds"}}};
    KernelTiming timing;
    QCOMPARE(test::captureErrorMessage([&] {
               timing = test::timeKernelSource(source, {{size.toStdString(), 77}}, request);
             }),
             "");
    QCOMPARE(timing.work.flops, 77);
  }

  void compilesModuleFilesThatTheKernelNeeds() {
    KernelSource source =
        makeSource("program p\nuse other\nreal, allocatable :: x(:)\nread *, n\n"
                   "allocate(x(n))\ncall start\nx = x + 1\ncall scale(x, n)\nend\n",
                   8);
    const std::string start =
        "module other\ninteger, parameter :: m = 50\ncontains\n"
        "subroutine scale(x, n)\nreal x(n)\nx(:m) = 1 - x(:m)\nend subroutine\n"
        "subroutine start\n";
    source.headers["other.f90"] = start + "end subroutine\nend\n";
    QCOMPARE(test::timeKernelSource(source, {{"n", 77}}).work.flops, 50);
    VERIFY_CONTAINS(
        test::captureErrorMessage([&] { test::timeKernelSource(source, {{"n", 77}, {"m", 60}}); }),
        "m is set in another file");
    source.headers["other.f90"] = start + "call undefined\nend subroutine\nend\n";
    source.lines = {7, 7};
    QCOMPARE(test::timeKernelSource(source, {{"n", 77}}).work.flops, 77);
  }

  void reportsStopStatement() {
#if __has_feature(thread_sanitizer)
    QSKIP("the thread sanitizer replaces the exit status");
#endif
    VERIFY_CONTAINS(test::captureErrorMessage([] {
                      test::timeKernelSource(
                          makeSource("do i = 1, n\nif (n /= 77) stop 3\ny(i) = x(i)\nend do\n"),
                          {{"n", 78}});
                    }),
                    "status 3");
  }

  void usesChosenThreads() {
    const std::string text = "subroutine f(n, x, y)\nreal :: x(n), y(n)\n!$omp parallel\n!$omp do\n"
                             "do i = 1, n\nx(i) = y(i) + 1\nend do\n!$omp end do\n!$omp do\n"
                             "do i = 1, n\ny(i) = x(i) - 1\nend do\n!$omp end parallel\nend\n";
    for (const int line : {1, 5, 10})
      QCOMPARE(
          test::timeKernelSource(makeSource(text, line), {{"n", 100'000}}, {.threads = 2}).threads,
          2);
    QCOMPARE(test::timeKernelSource(makeSource(text, 1), {{"n", 1000}}).threads, 1);
  }

  void reportsVectorization() {
    const KernelSource source = makeSource("y(1:n) = y(1:n) + a * x(1:n)");
    QCOMPARE(test::timeKernelSource(source, {{"n", 1000}}).vectorized, true);
    QCOMPARE(
        test::timeKernelSource(source, {{"n", 1000}}, {.settings = {.flags = {"-O0"}}}).vectorized,
        false);
  }

  void rejectsConvergenceLoop() {
    VERIFY_CONTAINS(test::captureErrorMessage([] {
                      test::timeKernelSource(
                          makeSource("do while (sum(x(1:n)) > 1)\nx(1:n) = x(1:n) / 2\nend do"),
                          {});
                    }),
                    "a trip count depends on the data");
  }

  void namesMissingCompiler() {
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", "/no/such/directory");
    const std::string message = test::captureErrorMessage(
        [] { test::timeKernelSource(makeSource("y(1:n) = 2 * x(1:n)"), {}); });
    qputenv("PATH", path);
    VERIFY_CONTAINS(message, "there is no gfortran");
  }
};

RAFTER_TEST(FortranRunTest)
#include "fortran_run_test.moc"
