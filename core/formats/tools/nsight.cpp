#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/formats/readers.h"
#include "core/formats/tools/nsight_counters.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>

namespace rafter::inline formats::nsight {
namespace {

constexpr std::size_t maxProfiledKernels = 500;

// The sums over the launches of one kernel.
struct KernelTotals {
  std::string kernel;
  int line = 0;
  std::uint64_t launches = 0;
  LaunchCounts counts;
};

void addLaunch(LaunchCounts& sum, const LaunchCounts& launch) {
  sum.seconds += launch.seconds;
  sum.hasUncountedMatrixWork |= launch.hasUncountedMatrixWork;
  sum.usesSparsity |= launch.usesSparsity;
  for (const auto& [mode, flops] : launch.flops) sum.flops[mode] += flops;
  for (const MemoryLevel level : allLevels) {
    if (sum.bytes[level] && launch.bytes[level])
      *sum.bytes[level] += *launch.bytes[level];
    else
      sum.bytes[level].reset();
  }
}

// Omits the parameter list, unless it distinguishes the kernel from another.
std::string makeDisplayName(const KernelTotals& totals, const std::vector<KernelTotals>& all) {
  const auto stripSignature = [](std::string_view kernel) {
    if (kernel.starts_with("void ")) kernel.remove_prefix(5);
    return kernel.substr(0, kernel.rfind('('));
  };
  const bool unique =
      std::ranges::count(all, stripSignature(totals.kernel), [&](const KernelTotals& other) {
        return stripSignature(other.kernel);
      }) == 1;
  std::string name(unique ? stripSignature(totals.kernel) : totals.kernel);
  return totals.launches == 1 ? name : name + " (" + formatCount(totals.launches) + " launches)";
}

void addKernel(ImportResult& result, const KernelTotals& totals, const std::string& name) {
  const auto warn = [&](const std::string& message) {
    result.warnings.push_back(makeImportWarning(message, totals.line));
  };
  const std::string shortName = std::format("{:.80}", name);
  const LaunchCounts& counts = totals.counts;
  const double flops = sumFlops(counts);
  if (counts.hasUncountedMatrixWork)
    return warn(translateMessage("nsight.uncounted-matrix-work", {{"kernel", shortName}}));
  if (!std::isnormal(flops))
    return warn(translateMessage("nsight.no-flops", {{"kernel", shortName}}));
  const auto& [mode, dominantFlops] =
      *std::ranges::max_element(counts.flops, {}, [](const auto& entry) { return entry.second; });
  if (mode.precision == Precision::Other)
    return warn(translateMessage("nsight.narrow-format", {{"kernel", shortName}}));
  if (dominantFlops < 0.99 * flops)
    warn(translateMessage("nsight.mixed-precision", {{"mode", formatComputeMode(mode)},
                                                     {"fraction", dominantFlops / flops},
                                                     {"kernel", shortName}}));
  if (counts.usesSparsity) warn(translateMessage("nsight.sparse", {{"kernel", shortName}}));
  NumericKernel kernel{
      .flops = flops, .precision = mode.precision, .unit = mode.unit, .seconds = counts.seconds};
  for (const MemoryLevel level : allLevels) // a level with no traffic has no finite intensity
    if (counts.bytes[level] > 0.0) kernel.bytes[level] = counts.bytes[level];
  result.kernels.push_back({.name = name, .definition = kernel});
}

std::vector<KernelTotals> aggregateByKernel(const std::vector<ProfiledLaunch>& launches,
                                            ImportResult& result) {
  std::vector<KernelTotals> kernels;
  std::set<std::string> reportedMessages;
  for (const ProfiledLaunch& launch : launches) {
    try {
      const LaunchCounts counts = countLaunch(launch);
      const auto existing = std::ranges::find(kernels, launch.kernel, &KernelTotals::kernel);
      if (existing == kernels.end()) {
        kernels.push_back({launch.kernel, launch.line, 1, counts});
      } else {
        ++existing->launches;
        addLaunch(existing->counts, counts);
      }
    } catch (const InputError& inputError) {
      const std::string message =
          translateMessage("nsight.no-point", {{"kernel", std::format("{:.80}", launch.kernel)},
                                               {"reason", inputError.diagnostic().message}});
      if (reportedMessages.insert(message).second)
        result.warnings.push_back(makeImportWarning(message, launch.line));
    }
    if (kernels.size() + reportedMessages.size() > maxProfiledKernels)
      throw InputError(translateMessage("nsight.too-many-kernels", {{"limit", maxProfiledKernels}}),
                       translateMessage("nsight.too-many-kernels-hint"));
  }
  return kernels;
}

} // namespace
} // namespace rafter::inline formats::nsight

std::optional<rafter::ImportResult> rafter::readNsightCompute(std::string_view text,
                                                              const std::string& /*name*/) {
  const auto launches = nsight::readLaunches(text);
  if (!launches) return std::nullopt;
  if (launches->empty()) throw InputError(translateMessage("nsight.no-launch"));
  ImportResult result;
  const std::vector<nsight::KernelTotals> kernels = nsight::aggregateByKernel(*launches, result);
  for (const nsight::KernelTotals& totals : kernels)
    nsight::addKernel(result, totals, nsight::makeDisplayName(totals, kernels));
  if (!result.kernels.empty()) return result;
  const Diagnostic& last = result.warnings.back();
  throw InputError(last.message,
                   launches->back().failed ? translateMessage("nsight.failed-launch-hint")
                                           : translateMessage("nsight.metrics-hint"),
                   last.range);
}
