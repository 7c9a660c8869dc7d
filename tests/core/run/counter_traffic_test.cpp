#include "tests/core/run/run_helpers.h"
#include "tests/support/test.h"

using namespace rafter;
using platform::EventError;

class CounterTrafficTest : public QObject {
  Q_OBJECT

  static CounterTraffic convertCounts(const std::vector<EventCount>& counts) {
    Traffic traffic;
    traffic.levels[MemoryLevel::L2] = LevelTraffic{.bytes = {6000, 400, 3000}};
    Machine machine;
    machine.caches = {{.level = MemoryLevel::L1}, {.level = MemoryLevel::L2, .lineBytes = 128}};
    return computeCounterTraffic(counts, traffic, machine);
  }

private slots:
  void convertsMissesToBytes() {
    const CounterTraffic traffic = convertCounts(
        {{"L1-dcache-load-misses", 101}, {"LLC-load-misses", 10}, {"LLC-store-misses", 2.5}});
    QVERIFY(
        (traffic ==
         CounterTraffic{{{MemoryLevel::L2, {"L1-dcache-load-misses"}, 6464, 6400},
                         {MemoryLevel::Dram, {"LLC-load-misses", "LLC-store-misses"}, 1600, 0}}}));
  }

  void omitsLevelsWithoutEvents() {
    const CounterTraffic partial = convertCounts({{"L1-dcache-load-misses", 100},
                                                  {"LLC-load-misses", 0, EventError::Unsupported},
                                                  {"LLC-store-misses", 7}});
    QVERIFY(partial.levels.size() == 1 && !partial.failure);
    QCOMPARE(convertCounts({{"L1-dcache-load-misses", 0, EventError::Unsupported}}).failure,
             CounterFailure::NoCounters);
    QCOMPARE(convertCounts({{"L1-dcache-load-misses", 0, EventError::NotPermitted},
                            {"LLC-load-misses", 0, EventError::Unsupported}})
                 .failure,
             CounterFailure::NotPermitted);
  }

  void scalesMultiplexedCounts() {
    QCOMPARE(platform::scaleEventCount(300, 1000, 250).count, 1200.0);
    QCOMPARE(platform::scaleEventCount(3, 1000, 99).error, EventError::NotScheduled);
    QCOMPARE(platform::scaleEventCount(0, 0, 0).error, EventError::NotScheduled);
  }

  // Page faults are a software event, so every Linux host has them, if it permits events at all.
  // The parser sees the last definition, and the compiler the one that faults in 16 new pages.
  void countsEventsOfEveryThreadPerCall() {
#if __has_feature(thread_sanitizer)
    QSKIP("the thread sanitizer's shadow memory adds page faults");
#endif
    const KernelTiming timing = test::timeKernelSource(
        "#ifdef TOUCH\n#include <sys/mman.h>\n#include <unistd.h>\n"
        "static void touch(void) { long page = sysconf(_SC_PAGESIZE);\n"
        "  volatile char *p = mmap(0, 16 * page, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
        "  for (int i = 0; i < 16; i++) p[i * page] = 1;\n  munmap((void *)p, 16 * page); }\n"
        "#else\n#define touch()\n#endif\n"
        "void work(int n, double *a) {\n#pragma omp parallel for\n"
        "for (int i = 0; i < n; i++) { touch(); a[i] = 1; }\n}",
        {{"n", 4}},
        {.settings = {.flags = {"-O1", "-DTOUCH"}},
         .threads = 2,
         .events = {"page-faults", "no-such-event"}});
    QCOMPARE(timing.eventCounts.size(), 2U);
    QCOMPARE(timing.eventCounts[1].error, EventError::Unsupported);
    const EventCount& faults = timing.eventCounts[0];
    QVERIFY(faults.error ? faults.error == EventError::NotPermitted
                         : faults.countPerCall >= 64 && faults.countPerCall < 72);
    qInfo("page faults per call: %g", faults.countPerCall);
  }
};

RAFTER_TEST(CounterTrafficTest)
#include "counter_traffic_test.moc"
