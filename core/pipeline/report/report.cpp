#include "core/pipeline/report/report.h"

#include "core/base/built_in_text.h"
#include "core/base/message.h"
#include "core/machine/presets.h"
#include "core/pipeline/report/cycle_derivation.h"
#include "core/pipeline/report/explain.h"
#include "core/pipeline/report/fixes.h"
#include "core/pipeline/report/swapped_copies.h"

#include <ranges>

namespace rafter::inline pipeline {
namespace {

// Each fix schedules the whole kernel again, so only the loops that lose the most get any.
constexpr std::size_t maxLoopsWithFixes = 12;

std::set<int> selectLoopsToFix(const ScheduledKernel& kernel) {
  std::vector<int> ids;
  for (int id = 0; id < std::ssize(kernel.loops); ++id) {
    const LoopSchedule* loop = kernel.loops[id];
    if (loop != nullptr && !kernel.ndRange && (loop->ii > loop->idealIi || !loop->regions.empty()))
      ids.push_back(id);
  }
  std::ranges::sort(ids, {}, [&](int id) { return std::pair(-kernel.totals[id].stallCycles, id); });
  return ids | std::views::take(maxLoopsWithFixes) | std::ranges::to<std::set>();
}

void describeLoop(const ReportContext& reportContext, const LoopSchedule& loop, bool withFixes,
                  LoopEntry& entry) {
  explainLoop(reportContext, loop, entry);
  if (entry.unroll > 1)
    entry.headline =
        makeMessage("loop.unrolled", {{"headline", entry.headline}, {"count", entry.unroll}});
  entry.iterations = reportContext.getLoopTotals(loop).iterationCount;
  entry.cycles = reportContext.getLoopTotals(loop).occupiedCycles;
  entry.graph = buildGraphDiagram(reportContext, loop);
  if (withFixes) entry.fixes = findFixes(reportContext, loop);
  for (const LoopFix& fix : entry.fixes)
    entry.findings.push_back(makeFixFinding(fix, entry, reportContext.latencyModel.isFpga));
  if (std::optional<LoopFinding> time = deriveLoopCycles(reportContext, loop))
    entry.findings.push_back(std::move(*time));
}

void addLoops(const ReportContext& reportContext, std::vector<Timeline> timelines,
              LoopReport& report) {
  const std::set<int> loopsToFix = selectLoopsToFix(reportContext.kernel);
  forEachNode(reportContext.nest.body, [&](const Node& node, const IterationDomain& domain) {
    const auto* source = std::get_if<Loop>(&node);
    if (source == nullptr || source->isWorkItemLoop) return;
    if (source->isInitializer &&
        reportContext.kernel.unrolling.factors[source->id] == Unrolling::fullUnroll)
      return;
    LoopEntry entry{
        .id = source->id,
        .depth = static_cast<int>(std::ranges::count(domain.loops, false, &Loop::isWorkItemLoop)),
        .inductionVariableName = source->inductionVariableName,
        .isInitializer = source->isInitializer,
        .range = source->range,
        .unroll = reportContext.kernel.unrolling.factors[source->id]};
    if (const LoopSchedule* loop = reportContext.kernel.loops[source->id]) {
      describeLoop(reportContext, *loop, loopsToFix.contains(source->id), entry);
      entry.timeline = std::move(timelines[source->id]);
      for (Diagnostic& warning : findPragmaViolations(reportContext, *loop))
        report.warnings.push_back(std::move(warning));
    } else {
      entry.headline = entry.unroll == Unrolling::fullUnroll ? makeMessage("loop.fully-unrolled")
                                                             : makeMessage("loop.unreachable");
    }
    report.loops.push_back(std::move(entry));
  });
}

Message summarizeReport(const LoopReport& report, const Machine& machine, bool sampled) {
  if (!report.cycles) return makeMessage("report.no-recurrence");
  std::vector<Message> parts{makeMessage(report.isFpga && sampled ? "report.sampled-cycles"
                                         : report.isFpga          ? "report.cycles"
                                         : sampled                ? "report.sampled-cpu-cycles"
                                                                  : "report.cpu-cycles",
                                         {{"count", *report.cycles}})};
  if (report.seconds)
    parts.push_back(
        makeMessage("report.time", {{"time", *report.seconds}, {"mhz", *machine.clockGhz * 1000}}));
  if (report.idealCycles && *report.cycles > *report.idealCycles)
    parts.push_back(
        makeMessage("report.slowdown", {{"factor", *report.cycles / *report.idealCycles},
                                        {"cycles", *report.idealCycles}}));
  return makeMessage("common.properties", {{"items", parts}});
}

void addModelAssumptions(const ScheduledKernel& kernel, LoopReport& report) {
  const auto anyLoop = [&](const auto& test) { return std::ranges::any_of(report.loops, test); };
  std::vector<Message>& notes = report.assumptions;
  if (!report.isFpga) {
    notes.push_back(makeMessage("report.cpu-model"));
    return;
  }
  notes.push_back(makeMessage("report.fpga-model"));
  if (kernel.ndRange) notes.push_back(makeMessage("report.ndrange"));
  if (anyLoop([](const LoopEntry& loop) { return loop.cause == IiLimiter::Memory; }))
    notes.push_back(makeMessage("report.memory-latency"));
  if (anyLoop([](const LoopEntry& loop) { return loop.depth > 0 && loop.hasStalls(); }))
    notes.push_back(makeMessage("report.interleaving"));
  if (kernel.isSampled) notes.push_back(makeMessage("report.extrapolated"));
}

} // namespace

Message PathStep::getName() const {
  return makeMessage(
      copies > 1 ? "loop.path-step-copies" : "loop.path-step",
      {{"operation", describeBuiltInText(operation)}, {"detail", detail}, {"count", copies}});
}

Message LoopEntry::getName() const {
  return makeMessage(isInitializer                   ? "loop.name-initializer"
                     : inductionVariableName.empty() ? "loop.name-unnamed"
                                                     : "loop.name",
                     {{"variable", inductionVariableName}, {"line", range.line}});
}

Message LoopEntry::getIiLabel() const {
  return ii ? makeMessage("loop.ii", {{"ii", *ii}}) : makeMessage("loop.no-ii");
}

const LoopEntry* LoopReport::findLoopWithDiagram(int id) const {
  for (const int candidateId : {id, worstLoop}) {
    const auto found = std::ranges::find(loops, candidateId, &LoopEntry::id);
    if (found != loops.end() && !found->graph.caption.empty()) return &*found;
  }
  return nullptr;
}

LoopReport buildLoopReport(const LoopNest& nest, const SizeValues& sizes, const Machine& machine,
                           bool reorderSums, const TaskContext& context) {
  const std::optional<LatencyModel> latencyModel = makeLatencyModel(machine, reorderSums);
  if (!latencyModel) {
    const std::optional<Machine> defaultFpga = preset(defaultFpgaId);
    if (!defaultFpga || !defaultFpga->fpga)
      throw InputError(translateMessage("hardware.no-latencies", {{"machine", machine.name}}));
    LoopReport report = buildLoopReport(nest, sizes, *defaultFpga, reorderSums, context);
    report.usesDefaultProfile = true;
    report.assumptions.insert(
        report.assumptions.begin(),
        makeMessage("report.default-profile",
                    {{"machine", describeBuiltInText(machine.name)}, {"profile", defaultFpgaId}}));
    return report;
  }
  DependenceAnalysis dependenceAnalysis(nest, sizes, context);
  const ScheduledKernel kernel(nest, sizes, *latencyModel, dependenceAnalysis, {}, context);
  const ReportContext reportContext{nest,   sizes,  *latencyModel, dependenceAnalysis,
                                    kernel, context};
  PipelineTimingModel scheduled(kernel.function, nest, sizes);
  PipelineTimingModel ideal(kernel.function, nest, sizes, PipelineTimingModel::TimingMode::Ideal);

  LoopReport report{
      .kernel = nest.function, .machine = machine.name, .isFpga = latencyModel->isFpga};
  report.warnings = kernel.unrolling.warnings;
  addLoops(reportContext, buildTimelines(reportContext, scheduled, ideal), report);
  if (latencyModel->isFpga || kernel.cycles > 0) report.cycles = kernel.cycles;
  if (latencyModel->isFpga) report.idealCycles = ideal.cycles();
  if (report.cycles && machine.clockGhz)
    report.seconds = *report.cycles / (*machine.clockGhz * 1e9);
  if (const LoopSchedule* worst =
          kernel.stallingLoop != nullptr ? kernel.stallingLoop : kernel.busiestLoop)
    report.worstLoop = worst->copy.loop->id;
  mergeSwappedCopies(nest, report);
  report.summary = summarizeReport(report, machine, kernel.isSampled);
  report.derivation = deriveTotalCycles(reportContext, scheduled);
  addModelAssumptions(kernel, report);
  return report;
}

} // namespace rafter::inline pipeline
