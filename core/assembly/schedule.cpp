#include "core/assembly/schedule.h"

#include "core/base/json.h"
#include "core/base/message.h"

#include <algorithm>
#include <format>

namespace rafter::inline assembly {
namespace {

constexpr int traceRepetitions = 20;
constexpr double mispredictionCycles = 16;
// Repeated calls teach the predictor a shorter sequence of outcomes.
constexpr double minUnpredictableBranchCount = 16384;

// A branch on a comparison of floating-point data is taken to be random, so the rarer outcome is
// mispredicted.
double countMispredictions(const AssemblyListing& listing, const ExecutionProfile& profile,
                           int block) {
  const std::span<const Instruction> body = listing.getInstructions(block);
  const double count = profile.blockCounts[block];
  if (count < minUnpredictableBranchCount || body.empty() ||
      body.back().transfer != ControlTransfer::ConditionalJump)
    return 0;
  for (auto instruction = body.rbegin(); instruction != body.rend(); ++instruction) {
    if (instruction->comparesReals)
      return std::min(profile.countTakenJumps(block), count - profile.countTakenJumps(block));
    if (instruction->kind == InstructionClass::Integer &&
        startsWithAny(instruction->mnemonic, {"cmp", "test", "dec", "subs", "subq", "subl"}))
      break;
  }
  return 0;
}

TraceCost computeTraceCost(const Json& summary, const AssemblyListing& listing,
                           const ExecutionProfile& profile, const ScheduleTrace& trace) {
  const double traceCycles = summary.at("TotalCycles").get<double>() / traceRepetitions;
  const double throughputCycles = summary.at("BlockRThroughput").get<double>();
  const double issueCycles = summary.at("TotaluOps").get<double>() / traceRepetitions /
                             summary.at("DispatchWidth").get<double>();
  CoreLimit limit = traceCycles > 1.4 * throughputCycles     ? CoreLimit::DependenceChain
                    : issueCycles >= 0.95 * throughputCycles ? CoreLimit::IssueWidth
                                                             : CoreLimit::ExecutionUnits;
  double iterations = 0, mispredictions = 0;
  for (const int index : trace.regions) {
    iterations += profile.regions[index].iterations;
    for (const int block : profile.regions[index].blocks)
      mispredictions += countMispredictions(listing, profile, block);
  }
  double cycles = traceCycles / trace.tracedInstructions * trace.executedInstructions;
  if (iterations > cycles) limit = CoreLimit::IssueWidth;
  cycles = std::max(cycles, iterations);
  if (mispredictions * mispredictionCycles > cycles) limit = CoreLimit::Mispredictions;
  return {(cycles + mispredictions * mispredictionCycles) / trace.executedInstructions, limit};
}

} // namespace

std::vector<std::string> getSchedulerOptions() {
  return {"--json", "--all-views=false", "--summary-view", "--skip-unsupported-instructions=any",
          std::format("--iterations={}", traceRepetitions)};
}

std::string formatSchedulerInput(const std::vector<ScheduleTrace>& traces) {
  std::string text;
  for (std::size_t index = 0; index < traces.size(); ++index) {
    if (traces[index].statements.empty()) continue;
    // Unlike # and //, this form of comment is valid in both instruction sets.
    text += std::format("/* LLVM-MCA-BEGIN {}*/\n", index);
    for (const std::string& statement : traces[index].statements)
      text.append(statement).append("\n");
    text += "/* LLVM-MCA-END*/\n";
  }
  return text;
}

std::expected<CodeSchedule, std::string>
computeCodeSchedule(const std::string& output, const AssemblyListing& listing,
                    const ExecutionProfile& profile, const std::vector<ScheduleTrace>& traces) {
  if (listing.target.instructionSet == InstructionSet::X64 && !traces.empty() &&
      std::ranges::any_of(traces.front().statements,
                          [](const std::string& statement) { return statement.starts_with('f'); }))
    return std::unexpected(translateMessage("mca.x87-stack"));
  CodeSchedule schedule{.costs = std::vector<TraceCost>(traces.size())};
  double cycles = 0, instructionCount = 0;
  try {
    const Json json = Json::parse(output);
    schedule.processorModel = json.at("TargetInfo").at("CPUName").get<std::string>();
    std::size_t regionIndex = 0;
    for (std::size_t index = 0; index < traces.size(); ++index) {
      const ScheduleTrace& trace = traces[index];
      if (trace.statements.empty()) continue;
      const Json& summary = json.at("CodeRegions").at(regionIndex++).at("SummaryView");
      const auto modeledCount = summary.at("Instructions").get<std::size_t>() / traceRepetitions;
      if (100 * modeledCount < 95 * trace.statements.size())
        return std::unexpected(
            translateMessage("mca.unmodeled-instructions", {{"model", schedule.processorModel},
                                                            {"modeled", modeledCount},
                                                            {"total", trace.statements.size()}}));
      schedule.costs[index] = computeTraceCost(summary, listing, profile, trace);
      cycles += schedule.costs[index].cyclesPerInstruction * trace.executedInstructions;
      instructionCount += trace.executedInstructions;
    }
  } catch (const Json::exception&) {
    return std::unexpected(translateMessage("mca.no-summary"));
  }
  for (std::size_t index = 0; index < traces.size(); ++index)
    if (traces[index].statements.empty() && instructionCount > 0)
      schedule.costs[index].cyclesPerInstruction = cycles / instructionCount;
  return schedule;
}

} // namespace rafter::inline assembly
