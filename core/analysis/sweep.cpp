#include "core/analysis/sweep.h"

#include "core/analysis/sweep_variants.h"
#include "core/base/message.h"
#include "core/traffic/capacity.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace rafter::inline analysis {
namespace {

constexpr int sweepIntervalCount = 48;
constexpr std::int64_t maxSweptSize = std::int64_t{1} << 36U;

class SweepBuilder {
public:
  SweepBuilder(const Analysis& analysis, const LoopNest& nest, const KernelOptions& options,
               const Machine& machine, std::size_t size, const TaskContext& context)
      : variantAnalyzer_(analysis, nest, options, machine, context),
        change_(variantAnalyzer_.getBaseline()), query_(variantAnalyzer_.makeQuery(change_)),
        size_(size), name_(nest.sizes[size].name),
        currentValue_(std::max<std::int64_t>(1, analysis.sizeValues[size])),
        maxValue_(std::max(currentValue_, std::min(nest.sizes[size].maxValue, maxSweptSize))),
        context_(context) {
    change_.traffic.method = TrafficMethod::Model;
    isBlock_ = traffic::isBlockSize(nest, change_.sizes, size);
    if (isBlock_) maxValue_ = std::ranges::max(change_.sizes);
  }

  Sweep run() {
    Sweep sweep{name_};
    for (std::size_t cache = 0; cache < query_.caches().size(); ++cache)
      addBreakpoints(cache, sweep.breakpoints);
    std::ranges::sort(sweep.breakpoints, {}, &SweepBreakpoint::size);

    const std::int64_t first =
        std::min(currentValue_,
                 sweep.breakpoints.empty() ? currentValue_ / 256 : sweep.breakpoints.front().size);
    const std::int64_t last =
        std::max(currentValue_, sweep.breakpoints.empty() ? 0 : sweep.breakpoints.back().size);
    const auto low = static_cast<double>(isBlock_ ? std::min<std::int64_t>(currentValue_, 2)
                                                  : std::max(std::min<std::int64_t>(first, 8),
                                                             std::max<std::int64_t>(1, first / 3)));
    const double high =
        std::min<double>(maxValue_, isBlock_ ? maxValue_ : 4.0 * static_cast<double>(last));
    for (int i = 0; i <= sweepIntervalCount; ++i)
      evaluatePoint(
          std::llround(low * std::pow(high / low, static_cast<double>(i) / sweepIntervalCount)));
    evaluatePoint(currentValue_);
    for (const auto& [size, point] : points_)
      if (point && static_cast<double>(size) >= low && static_cast<double>(size) <= high)
        sweep.points.push_back(*point);
    return sweep;
  }

private:
  const std::optional<SweepPoint>& evaluatePoint(std::int64_t value) {
    const auto [entry, isNew] = points_.try_emplace(value);
    if (!isNew) return entry->second;
    VariantAnalyzer::Configuration change = change_;
    change.sizes[size_] = value;
    try {
      const Analysis analysis = variantAnalyzer_.analyzeVariant(change);
      if (analysis.counts.iterations > 0) entry->second = makeSweepPoint(analysis, name_);
    } catch (const InputError&) {
      entry->second.reset(); // the counts overflow, or the kernel divides by zero
    }
    return entry->second;
  }

  // Some reuse is too small to be listed at the current size, so a larger size is evaluated too.
  std::map<std::pair<int, int>, traffic::DataReuse> collectReuses(std::size_t cache) const {
    std::map<std::pair<int, int>, traffic::DataReuse> reuses;
    for (const std::int64_t value :
         {currentValue_, std::min(isBlock_ ? maxValue_ / 4 : maxValue_,
                                  std::max<std::int64_t>(currentValue_, 1024))}) {
      SizeValues sizes = change_.sizes;
      sizes[size_] = std::max<std::int64_t>(value, 1);
      try {
        for (traffic::DataReuse& reuse :
             findReuses(query_.buildPlan(sizes, cache), query_.caches()[cache], query_.threads()))
          reuses.try_emplace({reuse.loop, reuse.rank}, std::move(reuse));
      } catch (const InputError&) {
        continue;
      }
    }
    return reuses;
  }

  void addBreakpoints(std::size_t cache, std::vector<SweepBreakpoint>& breakpoints) {
    const std::vector<traffic::CacheGeometry>& caches = query_.caches();
    const MemoryLevel level = caches[cache].level;
    const MemoryLevel nextLevel =
        cache + 1 < caches.size() ? caches[cache + 1].level : MemoryLevel::Dram;
    for (const auto& [key, reuse] : collectReuses(cache)) {
      context_.throwIfCancelled();
      const auto size =
          findLargestFittingSize(query_, change_.sizes, size_, cache, reuse, maxValue_);
      const auto isDuplicate = [&](const SweepBreakpoint& other) {
        return other.size == size && other.cache == level;
      };
      if (!size || std::ranges::any_of(breakpoints, isDuplicate)) continue;
      const auto &before = evaluatePoint(*size), &after = evaluatePoint(*size + 1);
      if (!before || !after ||
          after->bytesPerIteration[nextLevel] <= 1.05 * before->bytesPerIteration[nextLevel])
        continue;
      breakpoints.push_back(
          {*size, level,
           makeMessage(reuse.isWholeArray ? "sweep.array-overflows" : "sweep.parts-overflow",
                       {{"data", reuse.shortName}, {"level", getLevelName(level)}})});
    }
  }

  VariantAnalyzer variantAnalyzer_;
  VariantAnalyzer::Configuration change_;
  traffic::TrafficQuery query_;
  std::size_t size_;
  std::string name_;
  std::int64_t currentValue_;
  std::int64_t maxValue_;
  bool isBlock_ = false;
  const TaskContext& context_;
  std::map<std::int64_t, std::optional<SweepPoint>> points_;
};

} // namespace

std::vector<std::string> listSweepableSizes(const LoopNest& nest) {
  std::vector<std::string> names;
  for (const Size& size : nest.sizes)
    if (!size.requiresReparse) names.push_back(size.name);
  return names;
}

std::string selectSweepSize(const LoopNest& nest, const std::string& requested) {
  const std::vector<std::string> names = listSweepableSizes(nest);
  if (std::ranges::find(names, requested) != names.end()) return requested;
  return names.empty() ? "" : names.back();
}

SweepPoint makeSweepPoint(const Analysis& analysis, const std::string& size) {
  SweepPoint point{
      .size = analysis.sizes.at(size), .intensity = analysis.intensity, .bound = analysis.bound};
  for (const MemoryLevel level : allLevels)
    if (const auto& traffic = analysis.traffic.levels[level]; traffic)
      point.bytesPerIteration[level] =
          traffic->bytes.total() /
          static_cast<double>(std::max<std::uint64_t>(1, analysis.counts.iterations));
  if (analysis.link) point.linkIntensity = analysis.flops.value_or(0) / analysis.link->bytes;
  return point;
}

Sweep computeSweep(const Analysis& analysis, const LoopNest& nest, const KernelOptions& options,
                   const Machine& machine, const std::string& size, const TaskContext& context) {
  const auto found = std::ranges::find(nest.sizes, size, &Size::name);
  if (found == nest.sizes.end() || found->requiresReparse)
    throw InputError(translateMessage("kernel.size-not-sweepable", {{"name", size}}));
  return SweepBuilder(analysis, nest, options, machine, found - nest.sizes.begin(), context).run();
}

} // namespace rafter::inline analysis
