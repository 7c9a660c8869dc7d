#include "core/traffic/sampler/cache_warmer.h"

#include "core/traffic/plan/loop_periods.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace rafter::traffic {
namespace {

constexpr std::uint64_t loadSeen = 1;
constexpr std::uint64_t storeSeen = 2;
constexpr std::int64_t maxRepetitionPeriod = 4; // as in u[t % 3]

} // namespace

void CacheWarmer::AccessKindTable::clear() {
  if (std::exchange(size_, 0) > 0) std::ranges::fill(slots_, 0);
}

std::size_t CacheWarmer::AccessKindTable::findSlot(std::uint64_t key) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = (key * 0x9e3779b97f4a7c15U) >> 40U & mask;
  while (slots_[slot] != 0 && slots_[slot] >> 2U != (key << 2U) >> 2U) slot = (slot + 1) & mask;
  return slot;
}

// The caller must set a kind in a new entry.
std::uint64_t& CacheWarmer::AccessKindTable::findOrInsert(std::uint64_t key) {
  if (3 * size_ > slots_.size())
    for (const std::uint64_t entry :
         std::exchange(slots_, std::vector<std::uint64_t>(2 * slots_.size())))
      if (entry != 0) slots_[findSlot(entry >> 2U)] = entry;
  std::uint64_t& entry = slots_[findSlot(key)];
  if (entry == 0) {
    entry = key << 2U;
    ++size_;
  }
  return entry;
}

CacheWarmer::CacheWarmer(SampledCaches& caches, CoarseTrace& coarseTrace)
    : caches_(caches), coarseTrace_(coarseTrace) {
  for (const PlanLoop* loop : caches.plan.loops) {
    bool hasStride = loop->isInnermost;
    bool isPeriodic = !loop->hasVaryingBody;
    for (int i = loop->firstReference; i < loop->endReference; ++i) {
      const QuasiAffineExpr& address = caches.plan.references[i]->address;
      hasStride |= address.getCoefficient(loop->id) != 0;
      isPeriodic &= !address.dependsOn(loop->id) ||
                    computeDivisionPeriod(address, loop->id, maxRepetitionPeriod) > 1;
    }
    repetitions_.push_back(hasStride    ? Repetition::None
                           : isPeriodic ? Repetition::Periodic
                                        : Repetition::Possible);
  }
}

// Each thread's accesses are kept apart until its private caches are full.
bool CacheWarmer::tracksThreads() const {
  return unfilledThreadCount_ > 0;
}

// Only the threads that run in `segment` need their private caches.
void CacheWarmer::selectTrackedThreads(const LoopSegment& segment,
                                       const InductionValues& inductionValues) {
  const ThreadPartition& partition = caches_.partition;
  const PlanLoop* parallel = partition.getEnclosingParallelLoop(*segment.loop);
  const std::int64_t threadCount = parallel != nullptr
                                       ? parallel->evaluateTripCount(inductionValues)
                                   : partition.containsParallelLoop(*segment.loop) ? unbounded
                                                                                   : 1;
  missingLinesByThread_.assign(partition.threads(), 0);
  unfilledThreadCount_ = 0;
  if (partition.groupSize() == 1 || caches_.innerLineCount == 0) return;
  for (const int thread : partition.simulatedThreads()) {
    if (thread >= threadCount) break;
    missingLinesByThread_[thread] =
        std::llround(2 * caches_.innerLineCount / partition.groupSize()) + 1;
    ++unfilledThreadCount_;
  }
}

bool CacheWarmer::areCachesFull() const {
  const double capacity = caches_.countedLineCount + caches_.innerLineCount;
  return lines_.size() >= (tracksThreads() ? 24 : 6) * capacity ||
         (filledWayCount_ >= 0.99 * caches_.countedLineCount && !tracksThreads() &&
          lines_.size() >= 1.1 * caches_.countedLineCount &&
          std::max(lines_.size(), threadLines_.size()) >= 1.25 * capacity);
}

bool CacheWarmer::isDone() const {
  return areCachesFull() || caches_.meter.workDone() > endWork_;
}

bool CacheWarmer::warmCaches(const LoopSegment& segment, InductionValues inductionValues,
                             CacheHierarchy& hierarchy, double maxWork) {
  endWork_ = caches_.meter.workDone() + maxWork;
  thinningWork_ = endWork_ - 0.6 * maxWork;
  latestFirst_.clear();
  lines_.clear();
  threadLines_.clear();
  lineCountBySet_.assign(caches_.scaledCaches.back().sets, 0);
  filledWayCount_ = 0;
  selectTrackedThreads(segment, inductionValues);

  const std::vector<const PlanLoop*>& loops =
      caches_.plan.references[segment.loop->firstReference]->loops;
  int endReference = segment.firstReference;
  for (int depth = segment.loop->depth; depth >= 0 && !isDone(); --depth) {
    const PlanLoop& loop = *loops[depth];
    const std::int64_t iteration = &loop == segment.loop
                                       ? segment.from
                                       : caches_.partition.currentIteration(loop, inductionValues);
    if (endReference > loop.firstReference)
      walkIteration({&loop, iteration, iteration + 1, 0, endReference}, inductionValues);
    walkSegment({&loop, 0, iteration}, inductionValues);
    endReference = loop.firstReference;
  }
  if (!caches_.options.cold) walkSegment({caches_.plan.root.get()}, inductionValues);
  const bool isComplete =
      areCachesFull() || !isDone() || filledWayCount_ >= 0.97 * caches_.countedLineCount;

  caches_.events.clear();
  caches_.threadEnds.clear();
  for (const auto [event, thread] : std::views::reverse(latestFirst_)) {
    caches_.events.push_back(event);
    if (caches_.threadEnds.empty() || caches_.threadEnds.back().thread != thread)
      caches_.threadEnds.push_back({thread});
    caches_.threadEnds.back().endEvent = caches_.events.size();
  }
  caches_.simulateEvents(hierarchy);
  return isComplete;
}

void CacheWarmer::walkIteration(const LoopSegment& segment, InductionValues& inductionValues) {
  const std::vector<LoopSegment> parts =
      splitIteration(segment, caches_.partition, inductionValues);
  caches_.meter.addWork(10 * static_cast<double>(parts.size()) +
                        caches_.partition.estimateTripCountWork(*segment.loop));
  for (const LoopSegment& part : std::views::reverse(parts)) {
    if (isDone()) return;
    if (part.isPartial())
      tryKeepLeaf(part, inductionValues, true);
    else
      walkSegment(part, inductionValues);
  }
}

void CacheWarmer::walkSegment(const LoopSegment& segment, InductionValues& inductionValues) {
  const PlanLoop& loop = *segment.loop;
  if (segment.from >= segment.to || isDone()) return;
  const std::int64_t first = repetitions_[loop.index] == Repetition::Periodic
                                 ? std::max(segment.from, segment.to - maxRepetitionPeriod)
                                 : segment.from;
  // A length of 0 walks the parts of one iteration.
  std::int64_t length =
      coarseTrace_.findLeafShape({&loop, segment.to - 1, segment.to}, inductionValues).length;
  bool hasFailed = false;
  std::int64_t skipCount = 0;
  for (std::int64_t to = segment.to; to > first && !isDone();) {
    const std::int64_t count = std::clamp<std::int64_t>(length, 1, to - first);
    const LoopSegment leaf{&loop, to - count, to};
    const double oldLineCount = lines_.size();
    if (length == 0) {
      walkIteration(leaf, inductionValues);
    } else if (!tryKeepLeaf(leaf, inductionValues, loop.isInnermost && count == 1)) {
      length = count == 1 ? 0 : std::max<std::int64_t>(1, count / 3);
      hasFailed = true;
      continue;
    }
    to -= count;
    const double addedFraction = (lines_.size() - oldLineCount) / coarseTrace_.maxLeafLines();
    // Iterations that cannot be taken together and add nothing are left out, more of them each
    // time.
    // So are those that add little, once much of the work is spent.
    const bool isRedundant =
        caches_.meter.workDone() > thinningWork_
            ? count == 1 && !loop.isInnermost && addedFraction < 1 && (hasFailed || skipCount > 0)
            : length == 0 && hasFailed && addedFraction == 0 &&
                  repetitions_[loop.index] == Repetition::Possible;
    skipCount = isRedundant ? 4 * std::min(skipCount, unbounded / 8) + 2 : 0;
    to -= std::clamp<std::int64_t>(to - first - 1, 0, skipCount);
    if (!std::exchange(hasFailed, false) && !isRedundant && addedFraction < 0.7)
      length = std::min(count, unbounded / 8) * (addedFraction < 0.15 ? 8 : 2);
    else if (length == 0 && addedFraction < 1.5)
      length = 1;
  }
}

// Fails if the leaf adds so many lines that their order matters.
bool CacheWarmer::tryKeepLeaf(const LoopSegment& leaf, const InductionValues& inductionValues,
                              bool isIndivisible) {
  const SegmentBoxes* boxes = caches_.collector.collectBoxes(
      leaf, inductionValues, isIndivisible ? HUGE_VAL : 2 * coarseTrace_.maxCollectionWork());
  if (boxes == nullptr) return false;
  // The order of the lines that are too old to be in the caches matters less.
  const bool isBeyondCapacity = lines_.size() > caches_.countedLineCount + caches_.innerLineCount;
  const double maxNewLines = (isBeyondCapacity ? 8 : 2) * coarseTrace_.maxLeafLines();
  const double maxLines = 3 * maxNewLines + 10 * lines_.size();
  const double lineCount = caches_.countSampledLines(*boxes, false);
  if (!isIndivisible && lineCount > maxLines) return false;
  SampledCaches::EmitOptions emitOptions{.repeatsSharedLines = tracksThreads()};
  if (!isIndivisible)
    emitOptions.maxEvents = static_cast<std::size_t>(
        2 * maxLines * std::max(1.0, caches_.countSampledLines(*boxes, true) / (lineCount + 1e-9)));
  if (!caches_.generateEvents(*boxes, emitOptions)) return false;

  const auto eventCount = static_cast<double>(caches_.events.size());
  if (!isIndivisible && eventCount > maxNewLines) {
    // A line appears once for each thread and each box that has it.
    const double repeatCount =
        std::max(1.0, std::min(eventCount, caches_.countSampledLines(*boxes, true)) /
                          std::max(lineCount, 1.0));
    const std::size_t interval = caches_.events.size() / 256 | 1U;
    double newLines = 0;
    for (std::size_t i = 0; i < caches_.events.size(); i += interval)
      newLines += lines_.contains(caches_.events[i] >> labelBits) ? 0 : 1;
    caches_.meter.addWork(eventCount / static_cast<double>(interval));
    if (newLines * static_cast<double>(interval) >
        repeatCount * maxNewLines * std::clamp(lineCount / (lines_.size() + maxNewLines), 1.0, 4.0))
      return false;
  }
  keepEvents();
  return true;
}

// A store is kept after a load of its line, since it decides whether the line is dirty.
void CacheWarmer::keepEvents() {
  const CacheGeometry& counted = caches_.scaledCaches.back();
  const bool keepsEachThread = tracksThreads();
  const DividedIndex setIndexer(counted.sets);
  const auto markSeen = [](std::uint64_t& entry, std::uint64_t kind) {
    const bool isNeeded = (entry & (storeSeen | kind)) == 0;
    entry |= kind;
    return isNeeded;
  };
  for (std::size_t part = caches_.threadEnds.size(); part-- > 0;) {
    const auto [thread, endEvent] = caches_.threadEnds[part];
    const std::size_t firstEvent = part == 0 ? 0 : caches_.threadEnds[part - 1].endEvent;
    for (std::size_t i = endEvent; i-- > firstEvent;) {
      const CacheEvent event = caches_.events[i];
      const std::uint64_t line = event >> labelBits;
      const std::uint64_t kind = (event & 1U) != 0 ? storeSeen : loadSeen;
      std::uint64_t& entry = lines_.findOrInsert(line);
      if ((entry & 3U) == 0 && ++lineCountBySet_[setIndexer(line).set] <= counted.ways)
        ++filledWayCount_;
      bool isNeeded = markSeen(entry, kind);
      if (std::int64_t& missingLines = missingLinesByThread_[thread]; missingLines > 0) {
        std::uint64_t& threadEntry =
            threadLines_.findOrInsert(line * caches_.options.threads + thread);
        if ((threadEntry & 3U) == 0 && --missingLines == 0) --unfilledThreadCount_;
        isNeeded = markSeen(threadEntry, kind);
      }
      if (isNeeded) latestFirst_.push_back({event, thread});
    }
  }
  caches_.meter.addWork((keepsEachThread ? 4 : 2.5) * static_cast<double>(caches_.events.size()));
}

} // namespace rafter::traffic
