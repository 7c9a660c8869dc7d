#include "tests/core/run/run_helpers.h"
#include "tests/support/test.h"

#include <format>

using namespace rafter;

class ThreadTeams : public QObject {
  Q_OBJECT

private slots:
  // The kernel aborts, and the run throws, unless exactly three threads execute its region.
  void runsTheCountedTeamOnFewerCores() {
    for (const char* clause : {"num_threads(3)", ""}) {
      const std::string source = std::format("#include <stdlib.h>\n"
                                             "void work(int n, double *a) {{\n"
                                             "  int thread_count = 0;\n"
                                             "#pragma omp parallel reduction(+ : thread_count) {}\n"
                                             "  {{\n"
                                             "    thread_count++;\n"
                                             "    for (int i = 0; i < n; i++) a[i] += 1;\n"
                                             "  }}\n"
                                             "  if (thread_count != 3) abort();\n"
                                             "}}\n",
                                             clause);
      QCOMPARE(
          test::timeKernelSource(source, {{"n", 100}, {"omp_threads", 3}}, {.threads = 1}).threads,
          1);
    }
  }
};

RAFTER_TEST(ThreadTeams)
#include "thread_teams_test.moc"
