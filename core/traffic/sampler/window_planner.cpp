#include "core/traffic/sampler/window_planner.h"

#include "core/traffic/model/footprint.h"
#include "core/traffic/plan/loop_periods.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::traffic {
namespace {

constexpr double minWindowWorkPerWarming = 1.5;
constexpr double maxUniformSamples = 24;
constexpr double maxGradualSamples = 96;

} // namespace

WindowPlanner::WindowPlanner(SampledCaches& caches, CoarseTrace& coarseTrace,
                             SegmentEstimator& estimator, bool isExact)
    : caches_(caches), coarseTrace_(coarseTrace), estimator_(estimator), isExact_(isExact),
      phaseIndices_(2 * caches.plan.loops.size() + 1), residues_(caches.plan.loops.size()) {}

std::vector<SampleWindow> WindowPlanner::planWindows(double budget, const WindowCosts& costs) {
  costs_ = costs;
  planNode({{caches_.plan.root.get()}, caches_.partition.makeInductionValues(), {}, 1, budget});
  return std::exchange(windows_, {});
}

double WindowPlanner::drawPhase(std::size_t sequence) {
  return computePhase(sequence, phaseIndices_[sequence]++);
}

double WindowPlanner::countMaxWindows(const PlanNode& node) const {
  return std::max(1.0, node.budget / ((1 + minWindowWorkPerWarming) * costs_.warmingWork));
}

SamplingUnit WindowPlanner::makeUnit(const PlanNode& parent, const SampledItem& item,
                                     int selection) {
  return parent.unit.selection != 0 || item.isCertain ? parent.unit
                                                      : SamplingUnit{selection, ++lastUnitId_};
}

void WindowPlanner::planNode(PlanNode node) {
  const LoopSegment& segment = node.segment;
  const PlanLoop& loop = *segment.loop;
  ThreadPartition& partition = caches_.partition;
  if (partition.getGroupCount() == 1 ||
      (!node.group && !loop.parallel &&
       (segment.isPartial() || !partition.containsParallelLoop(loop))))
    node.group = 0;
  partition.selectGroup(node.group.value_or(0));
  const double estimatedWork = estimator_.estimateWork(segment, node.inductionValues);
  const double work = costs_.workFactor * estimatedWork;
  const std::int64_t count = segment.to - segment.from;
  const double allowedWork = 1.2 * std::max(node.budget - costs_.warmingWork,
                                            minWindowWorkPerWarming * costs_.warmingWork);
  const bool isIndivisible =
      segment.isPartial() || (loop.isInnermost && count == 1) ||
      (!isExact_ && count <= coarseTrace_.findLeafShape(segment, node.inductionValues).length);
  if (!node.group) {
    const double groupCount =
        std::min<double>({8, 1.0 * partition.getGroupCount(), countMaxWindows(node)});
    if (loop.parallel || isIndivisible || work * groupCount <= allowedWork)
      return planGroups(node, work);
  } else if (work <= allowedWork || isIndivisible) {
    windows_.push_back({segment, std::move(node.inductionValues), *node.group, node.weight,
                        estimatedWork, node.unit});
    return;
  }
  if (!node.group) partition.selectAllGroups();
  count == 1 ? planParts(std::move(node)) : planBlocks(node, work);
}

void WindowPlanner::planGroups(const PlanNode& node, double work) {
  ThreadPartition& partition = caches_.partition;
  const PlanLoop& loop = *node.segment.loop;
  const int groupCount = partition.getGroupCount();
  std::vector<ItemCell> cells;
  double totalSize = 0;
  for (int group = 0; group < groupCount; ++group) {
    partition.selectGroup(group);
    cells.push_back({group, 1, estimator_.estimateAccessCount(node.segment, node.inductionValues)});
    totalSize += cells.back().itemSize;
  }
  InductionValues inductionValues = node.inductionValues;
  for (ItemCell& cell : cells) {
    partition.selectGroup(static_cast<int>(cell.first));
    if (!loop.parallel || partition.getMaxTripCount(loop, inductionValues) > 0)
      cell.itemSize = std::max({cell.itemSize, totalSize / groupCount / 16, 1.0});
  }
  partition.selectGroup(0);
  const double level = loop.hasVaryingBody ? 2 : 1;
  const double maxWindows = countMaxWindows(node);
  const double sampleCount = std::max(
      std::pow(maxWindows,
               level / (level + countSampledLevels(node.segment, node.inductionValues, work))),
      std::min(maxWindows, node.budget / (work + costs_.warmingWork)));
  const int selection = ++lastUnitId_;
  for (const SampledItem& item : sampleProportionally(
           std::move(cells), std::llround(std::min(sampleCount, maxGradualSamples)),
           drawPhase(phaseIndices_.size() - 1))) {
    PlanNode child{node.segment,
                   node.inductionValues,
                   static_cast<int>(item.index),
                   node.weight * item.weight,
                   node.budget * item.budgetShare,
                   makeUnit(node, item, selection)};
    partition.selectGroup(*child.group);
    if (loop.parallel) child.segment.to = partition.getMaxTripCount(loop, child.inductionValues);
    planNode(std::move(child));
  }
}

// A part with few accesses can have most of the misses, so it is sampled more than its size
// implies.
void WindowPlanner::planParts(PlanNode node) {
  const std::vector<LoopSegment> parts =
      splitIteration(node.segment, caches_.partition, node.inductionValues);
  std::vector<ItemCell> cells;
  std::vector<double> sizes;
  double totalSize = 0;
  for (const LoopSegment& part : parts)
    totalSize += sizes.emplace_back(estimator_.estimateAccessCount(part, node.inductionValues) + 1);
  cells.reserve(parts.size());
  double loopCount = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    cells.push_back({static_cast<std::int64_t>(i), 1, std::sqrt(sizes[i] / totalSize)});
    loopCount += parts[i].isPartial() ? 0 : 1;
  }
  // Single references are selected with a low probability, unless the windows are many.
  const double maxWindows = countMaxWindows(node);
  const double sampleCount =
      std::min(maxWindows, maxWindows >= 16 ? static_cast<double>(parts.size()) : loopCount);
  const std::vector<SampledItem> items =
      sampleProportionally(std::move(cells), std::max<std::int64_t>(1, std::llround(sampleCount)),
                           drawPhase(2 * static_cast<std::size_t>(node.segment.loop->index) + 1));
  const auto getShare = [&](const SampledItem& item) {
    return std::sqrt(item.weight * sizes[item.index]);
  };
  double totalShare = 0;
  for (const SampledItem& item : items) totalShare += getShare(item);
  const double minBudget = node.budget / maxWindows;
  const double sharedBudget =
      std::max(0.0, node.budget - minBudget * static_cast<double>(items.size()));
  const int selection = ++lastUnitId_;
  for (const SampledItem& item : items)
    planNode({parts[item.index], node.inductionValues, node.group, node.weight * item.weight,
              minBudget + sharedBudget * getShare(item) / totalShare,
              makeUnit(node, item, selection)});
}

// True if the traffic of an iteration may change all along the loop, and not only at its ends.
bool WindowPlanner::isGradual(const LoopSegment& segment, const InductionValues& inductionValues) {
  const PlanLoop& loop = *segment.loop;
  const std::int64_t count = segment.to - segment.from;
  if (count < 3) return false;
  for (int i = loop.firstReference; i < loop.endReference && !loop.isInnermost; ++i) {
    const MemoryReference& reference = *caches_.plan.references[i];
    if (count <= 64 && !reference.indirectModel && reference.address.isNonlinearIn(loop.id) &&
        computeDivisionPeriod(reference.address, loop.id, 4) == 1)
      return true;
  }
  const auto estimateSize = [&](std::int64_t iteration) {
    return estimator_.estimateAccessCount({&loop, iteration, iteration + 1}, inductionValues);
  };
  const double first = estimateSize(segment.from);
  const auto differs = [&](std::int64_t iteration) {
    return std::abs(estimateSize(iteration) - first) > 0.1 * first;
  };
  if (differs(segment.from + count / 2) || differs(segment.to - 2)) return true;
  // A guard such as j <= i changes the work without changing a trip count.
  for (int i = loop.firstReference; i < loop.endReference && loop.hasVaryingBody; ++i) {
    const MemoryReference& reference = *caches_.plan.references[i];
    if (!reference.guard.dependsOn(loop.id)) continue;
    InductionValues middleValues = getMiddleInductionValues(caches_.plan, reference);
    middleValues[loop.id] = count / 8;
    const std::int64_t earlyValue = reference.guard.evaluate(middleValues);
    middleValues[loop.id] = count - 1 - count / 8;
    caches_.meter.addWork(50);
    if (earlyValue != reference.guard.evaluate(middleValues)) return true;
  }
  return false;
}

// Counts the loops, from `segment` inwards, that do not fit in a window. A gradual one counts
// twice.
double WindowPlanner::countSampledLevels(LoopSegment segment, InductionValues inductionValues,
                                         double work) {
  double levelCount = 0;
  while (work > 2 * minWindowWorkPerWarming * costs_.warmingWork && !segment.isPartial()) {
    const std::int64_t count = segment.to - segment.from;
    if (count > 1) levelCount += count < 4 ? 0.5 : isGradual(segment, inductionValues) ? 2 : 1;
    work /= static_cast<double>(count);
    if (segment.loop->isInnermost) break;
    const std::int64_t middle = segment.from + (count - 1) / 2;
    const std::vector<LoopSegment> parts =
        splitIteration({segment.loop, middle, middle + 1}, caches_.partition, inductionValues);
    if (parts.empty()) break;
    segment =
        parts.size() == 1 ? parts[0] : std::ranges::max(parts, {}, [&](const LoopSegment& part) {
          return estimator_.estimateAccessCount(part, inductionValues);
        });
  }
  return levelCount;
}

// The sampled lines of the middle iteration. Unlike LeafShape, it counts overlapping boxes once.
double WindowPlanner::modelIterationLines(const LoopSegment& segment,
                                          InductionValues inductionValues) {
  constexpr int maxReferenceCount = 200;
  const PlanLoop& loop = *segment.loop;
  const ThreadPartition& partition = caches_.partition;
  const int referenceCount = loop.endReference - loop.firstReference;
  if (referenceCount > maxReferenceCount) return HUGE_VAL;
  caches_.meter.addWork(200.0 * referenceCount);
  partition.currentIteration(loop, inductionValues) = (segment.from + segment.to - 1) / 2;
  if (const PlanLoop* parallel = partition.getEnclosingParallelLoop(loop))
    partition.setIteration(*parallel, partition.currentIteration(*parallel, inductionValues),
                           inductionValues);
  const int lineBytes = caches_.scaledCaches.back().lineBytes;
  return FootprintCalculator(caches_.plan, lineBytes, partition.threads(), partition.groupSize())
             .computeBytes({&loop, inductionValues[loop.id], 1, true}, inductionValues) /
         lineBytes / static_cast<double>(caches_.sample.period());
}

// The first and the last block of `length` iterations each have their own cell.
std::vector<ItemCell> WindowPlanner::makeBlockCells(const PlanNode& node, std::int64_t length,
                                                    std::int64_t cellCount) {
  const auto [loop, from, to, firstReference, endReference] = node.segment;
  const std::int64_t blockCount = (to - from - 1) / length + 1;
  std::vector<ItemCell> cells{{0, 1}};
  cellCount = std::min(cellCount, blockCount - 2);
  for (std::int64_t i = 0; i < cellCount; ++i) {
    const std::int64_t first = cells.back().first + cells.back().count;
    cells.push_back({first, (blockCount - 1 - first) / (cellCount - i)});
  }
  cells.push_back({blockCount - 1, 1});
  double totalSize = 0;
  for (ItemCell& cell : cells) {
    const LoopSegment segment{loop, from + cell.first * length,
                              std::min(to, from + (cell.first + cell.count) * length)};
    const double size = estimator_.estimateAccessCount(segment, node.inductionValues);
    cell.itemSize = size / static_cast<double>(cell.count);
    totalSize += size;
  }
  for (ItemCell& cell : cells)
    cell.itemSize =
        std::max({cell.itemSize, totalSize / static_cast<double>(blockCount) / 32, 1e-3});
  return cells;
}

void WindowPlanner::planBlocks(const PlanNode& node, double work) {
  const LoopSegment& segment = node.segment;
  const PlanLoop& loop = *segment.loop;
  const std::int64_t count = segment.to - segment.from;
  const bool hasGradualTrend = isGradual(segment, node.inductionValues);
  const double maxWindows = countMaxWindows(node);
  const double iterationWork = work / static_cast<double>(count);

  caches_.partition.selectGroup(node.group.value_or(0));
  const LeafShape shape = coarseTrace_.findLeafShape(segment, node.inductionValues);
  const double levelCount =
      countSampledLevels(segment, node.inductionValues, work) + (node.group ? 0 : 1);
  if (!node.group) caches_.partition.selectAllGroups();
  // If an iteration fits in the cache, the first one fetches lines that the others reuse.
  const double maxReusedLines = 3 * (caches_.countedLineCount + caches_.innerLineCount);
  const bool mayReuse = shape.iterationLines < maxReusedLines ||
                        modelIterationLines(segment, node.inductionValues) < maxReusedLines;
  const std::int64_t period =
      computeLoopPeriod(caches_.plan, loop, count, mayReuse ? 1 << caches_.sample.lineShift : 1);
  double sampleCount =
      std::pow(maxWindows, std::min(1.0, (hasGradualTrend ? 2 : 1) / std::max(levelCount, 0.5)));
  if (node.group)
    sampleCount = std::max(sampleCount, node.budget / (iterationWork + costs_.warmingWork));
  if (mayReuse) sampleCount = std::max(sampleCount, 2.0);
  if (hasGradualTrend && count <= 64 && maxWindows >= static_cast<double>(count))
    sampleCount = std::max(sampleCount, std::min(static_cast<double>(count), 2 * sampleCount));
  sampleCount =
      std::min({sampleCount, maxWindows, hasGradualTrend ? maxGradualSamples : maxUniformSamples});

  // A block is a whole number of periods. If one period is too long, single iterations are
  // selected, with each residue equally often.
  const double blockWork = node.budget / std::round(sampleCount) - costs_.warmingWork;
  const double groupFactor = node.group ? 1 : std::min(4, caches_.partition.getGroupCount());
  const double periodWork = iterationWork * static_cast<double>(period);
  auto length = static_cast<std::int64_t>(
      std::clamp(blockWork / iterationWork / groupFactor, 1.0, static_cast<double>(count)));
  if (!isExact_ && shape.length > 0)
    length = std::max(length / shape.length, std::int64_t{1}) * shape.length;
  if (length < period && periodWork <= std::max(node.budget / 3, 4 * costs_.warmingWork)) {
    length = period;
    sampleCount = std::clamp(node.budget / (periodWork + costs_.warmingWork),
                             std::min(2.0, sampleCount), sampleCount);
  }
  if (length < period && count > 2 * period)
    sampleCount = std::max(sampleCount, std::min(maxWindows, static_cast<double>(period + 1)));
  length = length < period ? 1 : length / period * period;
  length = std::min(length, (count + 1) / 2);

  const std::int64_t itemCount = std::llround(sampleCount);
  std::vector<ItemCell> cells = makeBlockCells(
      node, length, hasGradualTrend ? std::clamp<std::int64_t>(2 * itemCount, 8, 64) : 1);
  double totalSize = 0;
  for (const ItemCell& cell : cells) totalSize += static_cast<double>(cell.count) * cell.itemSize;
  const double stratumSize =
      totalSize / static_cast<double>(std::max<std::int64_t>(1, itemCount - 1));
  const bool isLastClipped = cells.back().itemSize < 0.9 * cells[cells.size() - 2].itemSize;
  if (segment.from == 0 && (mayReuse || itemCount >= 8))
    cells.front().itemSize = std::max(cells.front().itemSize, stratumSize);
  if (itemCount >= 4 && !hasGradualTrend &&
      (isLastClipped || (loop.hasVaryingBody && itemCount >= 8)))
    cells.back().itemSize = std::max(cells.back().itemSize, stratumSize);

  const int selection = ++lastUnitId_;
  for (const SampledItem& item : sampleProportionally(
           std::move(cells), itemCount, drawPhase(2 * static_cast<std::size_t>(loop.index)))) {
    std::int64_t from = segment.from + item.index * length;
    if (length < period && count > 2 * period && !item.isCertain) {
      from += (++residues_[loop.index] - from) % period;
      from += from <= segment.from ? period : from >= segment.to ? -period : 0;
    }
    planNode({{&loop, from, std::min(segment.to, from + length)},
              node.inductionValues,
              node.group,
              node.weight * item.weight,
              node.budget * item.budgetShare,
              makeUnit(node, item, selection)});
  }
}

} // namespace rafter::traffic
