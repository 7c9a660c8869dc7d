#include "core/base/files.h"
#include "core/machine/machine_json.h"
#include "core/machine/topology_layout.h"
#include "core/probe/core_group.h"
#include "core/probe/probe_plan.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <algorithm>
#include <set>

using namespace rafter;
using namespace rafter::probe;

class ProbePlanTest : public QObject {
  Q_OBJECT

  static constexpr std::uint64_t kib = 1024;
  static constexpr std::uint64_t mib = 1024 * kib;

  static ProbeResources makeAmpleResources(bool thorough = false) {
    return {{"AVX2", 32, true}, 65536 * mib, thorough};
  }
  static HardwareInfo loadTwoSocketHardware() {
    return loadHardwareFromXml(test::getSourcePath("tests/core/probe/fixtures/two_sockets.xml"));
  }
  static std::optional<HardwareInfo> loadSampleHardware(const std::string& name) {
    const auto path = test::findSamplePath("samples/hwloc/" + name + ".xml");
    return path ? std::optional(loadHardwareFromXml(*path)) : std::nullopt;
  }
  static std::vector<int> getCoreCounts(const ProbePlan& plan) {
    std::vector<int> counts;
    counts.reserve(plan.coreCountPlans.size());
    for (const CoreCountPlan& coreCountPlan : plan.coreCountPlans)
      counts.push_back(coreCountPlan.coreCount);
    return counts;
  }
  static const CpuCore& findCoreWithCpu(const HardwareInfo& hardware, unsigned cpu) {
    return *std::ranges::find_if(hardware.cores, [&](const CpuCore& core) {
      return std::ranges::count(core.cpus, cpu) > 0;
    });
  }

  // Data must overflow the level before, and fit this level and that one together.
  static void checkWorkingSets(const HardwareInfo& hardware, const Trial& trial,
                               const MemoryWork& memoryWork) {
    for (std::size_t i = 0; i < trial.cpus.size(); ++i)
      QVERIFY(memoryWork.workingSetBytes.at(i) + rowPaddingBytes <=
              memoryWork.partitionSizes.at(i));
    for (const MemoryLevel level : {MemoryLevel::L1, MemoryLevel::L2, MemoryLevel::L3}) {
      std::map<int, std::pair<std::uint64_t, std::uint64_t>> usedAndCapacity;
      for (std::size_t i = 0; i < trial.cpus.size(); ++i)
        if (const auto& assignment = findCoreWithCpu(hardware, trial.cpus[i]).caches[level])
          usedAndCapacity[assignment->instance] = {usedAndCapacity[assignment->instance].first +
                                                       memoryWork.workingSetBytes.at(i),
                                                   assignment->cache.bytes};
      for (const auto& [instance, sizes] : usedAndCapacity) {
        const auto [usedBytes, capacityBytes] = sizes;
        if (level < memoryWork.level)
          QVERIFY(usedBytes >= (memoryWork.level == MemoryLevel::Dram ? 7.8 : 1.3) * capacityBytes);
        if (level == memoryWork.level)
          QVERIFY(usedBytes <= (level == MemoryLevel::L3 ? 1.5 : 0.67) * capacityBytes);
      }
    }
  }

  static void checkPlan(const HardwareInfo& hardware, const ProbePlan& plan, double maxSeconds) {
    double seconds = 0;
    for (const CoreCountPlan& coreCountPlan : plan.coreCountPlans) {
      seconds += estimatePlanSeconds(coreCountPlan);
      QVERIFY(coreCountPlan.memoryBytes <= 8 * CoreGroup{hardware.cores}.sumCacheBytes());
      for (const BenchmarkGroup& group : coreCountPlan.groups)
        for (const Trial& trial : group.trials) {
          std::set<const CpuCore*> cores;
          for (const unsigned cpu : trial.cpus) cores.insert(&findCoreWithCpu(hardware, cpu));
          QCOMPARE(static_cast<int>(cores.size()), coreCountPlan.coreCount);
          QCOMPARE(std::set(trial.cpus.begin(), trial.cpus.end()).size(), trial.cpus.size());
          const auto* memoryWork = std::get_if<MemoryWork>(&trial.work);
          if (!memoryWork) continue;
          checkWorkingSets(hardware, trial, *memoryWork);
          if (memoryWork->level != MemoryLevel::Dram)
            QCOMPARE(memoryWork->partitionSizes, coreCountPlan.cachePartitionSizes);
        }
    }
    QVERIFY2(seconds < maxSeconds, qPrintable(QString::number(seconds)));
  }

  static void checkPlans(const HardwareInfo& hardware) {
    checkPlan(hardware, buildProbePlan(hardware.cores, makeAmpleResources()), 3);
    checkPlan(hardware, buildProbePlan(hardware.cores, makeAmpleResources(true)), 7);
    const Machine outline = makeMachineOutline(hardware);
    QVERIFY(machineFromJson(machineToJson(outline), "m") == outline);
  }

private slots:
  void ordersCoresRoundRobinAcrossSocketsAndCaches() {
    const HardwareInfo hardware = loadTwoSocketHardware();
    checkPlans(hardware);
    QCOMPARE(CoreGroup{std::span(hardware.cores).first(5)}.listCpus(),
             (std::vector<unsigned>{0, 12, 6, 18, 2}));
    const ProbePlan plan = buildProbePlan(hardware.cores, makeAmpleResources());
    QCOMPARE(getCoreCounts(plan), (std::vector{1, 12, 3, 6}));
    QCOMPARE(plan.coreCountPlans[0].memoryBytes, 8 * (17 * mib + 32 * kib));
    VERIFY_WITHIN(plan.coreCountPlans[1].memoryBytes, 8 * (76 * mib + 384 * kib), 1e-6);
    QCOMPARE(findCoreWithCpu(hardware, *plan.coreCountPlans[0].alternateCpu).numaNode, 0);
    QCOMPARE(makeMachineOutline(hardware).caches.at(2).sharedByCores, 3);
  }

  void lowMemoryShrinksOrRejectsPlan() {
    ProbeResources resources = makeAmpleResources();
    resources.memoryBytes = 400 * mib;
    const ProbePlan plan = buildProbePlan(loadTwoSocketHardware().cores, resources);
    QVERIFY(plan.isMemoryLimited);
    QCOMPARE(plan.coreCountPlans[1].memoryBytes, 400 * mib);
    resources.memoryBytes = 200 * mib;
    VERIFY_CONTAINS(test::captureErrorMessage(
                        [&] { buildProbePlan(loadTwoSocketHardware().cores, resources); }),
                    "at least 305 MiB");
  }

  void singleCpuGivesOneCoreCountPlan() {
    const ProbePlan plan =
        buildProbePlan({loadTwoSocketHardware().cores.front()}, makeAmpleResources());
    QCOMPARE(getCoreCounts(plan), std::vector{1});
    QVERIFY(!plan.coreCountPlans[0].alternateCpu);
  }

  void quotaLimitsThreadCount() {
    const auto limitCpus = [](std::size_t quota) {
      std::vector<CpuCore> cores = loadTwoSocketHardware().cores;
      const bool isLimited = limitCoresToQuota(cores, quota);
      return std::pair(isLimited, CoreGroup{cores, true}.listCpus());
    };
    QCOMPARE(limitCpus(3), std::pair(true, std::vector<unsigned>{0, 12, 6}));
    QCOMPARE(limitCpus(20).second.size(), 12U);
    for (const std::size_t ample : {0, 24, 64}) {
      QVERIFY(!limitCpus(ample).first);
      QCOMPARE(limitCpus(ample).second.size(), 24U);
    }
  }

  void skipsWarmupDoneByPreviousTrial() {
    using enum MemoryPattern;
    const auto makeTrial = [](MemoryLevel level, MemoryPattern pattern, unsigned cpu = 0) {
      return Trial{MemoryWork{.pattern = pattern, .level = level}, {cpu}};
    };
    const auto getWarmupMode = [&](MemoryLevel level, MemoryPattern before, MemoryPattern now) {
      return selectWarmupMode(makeTrial(level, before), makeTrial(level, now));
    };
    QCOMPARE(getWarmupMode(MemoryLevel::Dram, Copy, Copy), WarmupMode::None);
    QCOMPARE(getWarmupMode(MemoryLevel::Dram, Update, Store), WarmupMode::None);
    QCOMPARE(getWarmupMode(MemoryLevel::Dram, Load, Update), WarmupMode::Full);
    QCOMPARE(getWarmupMode(MemoryLevel::L3, Load, Update), WarmupMode::OneSweep);
    QCOMPARE(getWarmupMode(MemoryLevel::L3, StreamStore, Load), WarmupMode::Full);
    QCOMPARE(selectWarmupMode(makeTrial(MemoryLevel::L2, Load), makeTrial(MemoryLevel::L3, Load)),
             WarmupMode::Full);
    QCOMPARE(
        selectWarmupMode(makeTrial(MemoryLevel::L3, Load), makeTrial(MemoryLevel::L3, Load, 1)),
        WarmupMode::Full);
    QCOMPARE(selectWarmupMode(Trial{}, makeTrial(MemoryLevel::L3, Load)), WarmupMode::Full);
  }

  void plansHybridProcessor() {
    const auto hardware = loadSampleHardware("hybrid_RaptorLake-i7-1370P");
    if (!hardware) QSKIP("RAFTER_SAMPLES is not set");
    checkPlans(*hardware);
    for (std::size_t i = 0; i < 14; ++i)
      QCOMPARE(hardware->cores.at(i).cpus.size(), i < 6 ? 2U : 1U);
    const ProbePlan plan = buildProbePlan(hardware->cores, makeAmpleResources());
    const auto fastCores = std::ranges::find(plan.coreCountPlans, 6, &CoreCountPlan::coreCount);
    QVERIFY(fastCores != plan.coreCountPlans.end());
    QVERIFY(std::holds_alternative<ComputeRate>(fastCores->groups.front().target));
    const auto sets = CoreGroup{hardware->cores}.computeWorkingSets(MemoryLevel::L1);
    QCOMPARE(sets.front(), 32 * kib);
    QCOMPARE(sets.back(), 32 * kib * 2 / 3);
    const TopologyLayout layout = computeTopologyLayout(makeMachineOutline(*hardware));
    QCOMPARE(formatTopologyRow(layout.rows.at(3)), "2 × 2 MiB, 6 × 1.25 MiB");
    QCOMPARE(formatTopologyRow(layout.rows.back()), "14 cores, 20 threads");
  }

  void spreadsCoresOverEightNumaNodes() {
    const auto hardware = loadSampleHardware("numa_2xEpyc-7451");
    if (!hardware) QSKIP("RAFTER_SAMPLES is not set");
    checkPlans(*hardware);
    std::set<int> nodes;
    for (const CpuCore& core : std::span(hardware->cores).first(8)) nodes.insert(core.numaNode);
    QCOMPARE(nodes.size(), 8U);
    const CoreCountPlan all =
        buildProbePlan(hardware->cores, makeAmpleResources()).coreCountPlans.at(1);
    QCOMPARE(all.firstTouchCpus.size(), 48U);
    QCOMPARE(all.dramPartitionSizes, std::vector(48, all.dramPartitionSizes.front()));
  }

  void plansFourWaySmtWithoutL3() {
    const auto hardware = loadSampleHardware("smt4_noL3_XeonPhi-7210");
    if (!hardware) QSKIP("RAFTER_SAMPLES is not set");
    checkPlans(*hardware);
    const CoreCountPlan all =
        buildProbePlan(hardware->cores, makeAmpleResources()).coreCountPlans.at(1);
    QCOMPARE(all.coreCount, 64);
    QCOMPARE(all.groups.front().trials.back().cpus.size(), 256U);
    for (const BenchmarkGroup& group : all.groups)
      if (const auto* figure = std::get_if<BandwidthRate>(&group.target))
        QVERIFY(figure->level != MemoryLevel::L3);
  }

  void plansSizeSweepWithoutCacheInfo() {
    auto hardware = loadSampleHardware("nocaches_28intel64-CoD");
    if (!hardware) QSKIP("RAFTER_SAMPLES is not set");
    QCOMPARE(hardware->cores.size(), 28U);
    QCOMPARE(CoreGroup{hardware->cores}.sumCacheBytes(), 0U);
    const CoreCountPlan sweep = planSizeSweep(hardware->cores, 512 * mib);
    QCOMPARE(std::get<SizeSample>(sweep.groups.at(1).target).bytes, 6 * kib);
    QCOMPARE(std::get<SizeSample>(sweep.groups.back().target).bytes, 512 * mib);
    assignCaches(*hardware, {32 * kib, 256 * kib, 16 * mib});
    checkPlans(*hardware);
    QCOMPARE(makeMachineOutline(*hardware).caches.at(2).sharedByCores, 7);
  }

  void readsXmlWithBomAndCrlf() {
    const auto path = test::getSourcePath("tests/core/probe/fixtures/two_sockets.xml");
    const QByteArray text =
        QByteArray::fromStdString(readFile(path, 100'000)).replace("\n", "\r\n");
    const test::TestDirectory directory;
    const std::string saved =
        directory.createFile("windows.xml", "\xEF\xBB\xBF" + text.toStdString());
    QVERIFY(loadHardwareFromXml(saved).topology == loadTwoSocketHardware().topology);
  }

  void rejectsTopologyWithoutCores() {
    const auto path = test::getSourcePath("tests/core/probe/fixtures/two_sockets.xml");
    QByteArray text = QByteArray::fromStdString(readFile(path, 100'000));
    text.replace("\"Core\"", "\"Group\"").replace("\"PU\"", "\"Group\"");
    const test::TestDirectory directory;
    const std::string saved = directory.createFile("empty.xml", text.toStdString());
    VERIFY_CONTAINS(test::captureErrorMessage([&] { loadHardwareFromXml(saved); }), "no cores");
  }

  void rejectsNonXmlFile() {
    const auto json = test::getSourcePath("tests/core/machine/fixtures/format_1.json");
    VERIFY_CONTAINS(test::captureErrorMessage([&] { loadHardwareFromXml(json); }), "lstopo");
  }
};

RAFTER_TEST(ProbePlanTest)
#include "probe_plan_test.moc"
