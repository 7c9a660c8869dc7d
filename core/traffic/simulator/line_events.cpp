#include "core/traffic/simulator/line_events.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace rafter::traffic {
namespace {

constexpr double workBetweenReports = 5e5;
constexpr std::int32_t infiniteGap = 1 << 30;

} // namespace

LineEventEmitter::LineEventEmitter(EventSink& sink, const CacheGeometry& first,
                                   const TaskContext& context, const WorkLimits& plan,
                                   SetShard shard)
    : sink_(sink), shard_(std::move(shard)), elider_(first),
      lineShift_(std::countr_zero(static_cast<unsigned>(first.lineBytes))),
      blockBytes_(shard_.period() * first.lineBytes), context_(context), plan_(plan) {}

void LineEventEmitter::reportWork() {
  nextReport_ = work_ + workBetweenReports;
  if (work_ > plan_.limit) throw WorkLimitError{};
  context_.reportProgress(std::min((work_ + skippedWork_) / plan_.expected, 0.99));
}

void LineEventEmitter::flush() {
  if (batchSize_ == 0) return;
  sink_.consume(thread_, std::span(batch_).first(batchSize_));
  countWork(plan_.perEvent * static_cast<double>(4 + std::exchange(batchSize_, 0)));
}

void LineEventEmitter::emitAllAccesses(std::span<const AccessStream> streams, std::int64_t from,
                                       std::int64_t to) {
  const int shift = lineShift_;
  std::size_t size = batchSize_;
  for (std::int64_t iteration = from; iteration < to; ++iteration)
    for (const AccessStream& stream : streams) {
      if (size == eventBatchSize) [[unlikely]] {
        batchSize_ = std::exchange(size, 0);
        flush();
      }
      const std::int64_t line = (stream.address + iteration * stream.stride) >> shift;
      const bool isKept = shard_.containsLine(line);
      batch_[size] = shard_.makeEvent(line, stream.label);
      size += isKept ? 1 : 0;
    }
  batchSize_ = size;
}

void LineEventEmitter::selectGapTables(std::span<const AccessStream> streams) {
  const std::vector<TrackedStream>& trackedStreams = elider_.getTrackedStreams();
  if (streamGapTables_.size() < trackedStreams.size())
    streamGapTables_.resize(trackedStreams.size());
  period_ = 1;
  for (std::size_t i = 0; i < trackedStreams.size(); ++i) {
    const ElisionRule rule = trackedStreams[i].rule;
    const std::int64_t stride = streams[trackedStreams[i].stream].stride;
    period_ = std::max(period_, rule.keepsRefresh
                                    ? refreshInterval
                                    : blockBytes_ >> std::countr_zero(static_cast<std::uint64_t>(
                                                         stride | blockBytes_)));
    const std::int64_t key =
        rule.keepsAll ? 4 * (stride & (blockBytes_ - 1))
                      : 4 * stride + (rule.keepsLineEntry ? 1 : 0) + (rule.keepsLineExit ? 2 : 0);
    GapTableReference& reference = streamGapTables_[i];
    if (rule.keepsRefresh || (reference.table != nullptr && reference.key == key)) continue;
    reference = {key, &gapTables_[key]};
    reference.table->resize(blockBytes_);
  }
}

std::int32_t LineEventEmitter::computeGap(std::int64_t address, std::int64_t stride,
                                          ElisionRule rule) {
  std::int32_t gap = 1;
  for (std::int64_t current = address + stride;; current += stride, ++gap) {
    const std::int64_t line = current >> lineShift_;
    const bool isEvent =
        shard_.containsLine(line) &&
        (rule.keepsAll || (rule.keepsLineEntry && (current - stride) >> lineShift_ != line) ||
         (rule.keepsLineExit && (current + stride) >> lineShift_ != line));
    if (!isEvent && ((current - address) & (blockBytes_ - 1)) != 0) continue;
    countWork(workPerFilteredAccess * gap);
    return isEvent ? gap : infiniteGap;
  }
}

// Lists the events of iterations 1 to `lastIteration`. A bitmap sorts them into program order.
void LineEventEmitter::schedulePeriod(std::span<const AccessStream> streams,
                                      std::int64_t lastIteration) {
  const std::span trackedStreams = elider_.getTrackedStreams();
  const int columnShift = std::bit_width(trackedStreams.size() - 1);
  const auto wordCount = static_cast<std::size_t>((lastIteration << columnShift) + 63) / 64;
  if (eventBits_.size() < wordCount) eventBits_.resize(wordCount);
  std::uint64_t* const words = eventBits_.data();
  const std::int64_t blockMask = blockBytes_ - 1;
  std::size_t eventCount = 0;
  for (std::size_t column = 0; column < trackedStreams.size(); ++column) {
    const ElisionRule rule = trackedStreams[column].rule;
    const AccessStream stream = streams[trackedStreams[column].stream];
    const auto markEvent = [&](std::int64_t iteration) {
      const std::size_t bit = static_cast<std::size_t>(iteration - 1) << columnShift | column;
      words[bit / 64] |= std::uint64_t{1} << bit % 64;
      ++eventCount;
    };
    if (rule.keepsRefresh) {
      if (!shard_.containsLine(stream.address >> lineShift_)) continue;
      for (std::int64_t i = refreshInterval; i <= lastIteration; i += refreshInterval) markEvent(i);
      continue;
    }
    std::int32_t* const gaps = streamGapTables_[column].table->data();
    for (std::int64_t iteration = 0;;) {
      const std::int64_t phase = (stream.address + iteration * stream.stride) & blockMask;
      if (gaps[phase] == 0) [[unlikely]]
        gaps[phase] = computeGap(phase, stream.stride, rule);
      iteration += gaps[phase];
      if (iteration > lastIteration) break;
      markEvent(iteration);
    }
  }

  if (periodicEvents_.size() < eventCount) periodicEvents_.resize(eventCount);
  periodicEventCount_ = eventCount;
  PeriodicEvent* output = periodicEvents_.data();
  for (std::size_t word = 0; word < wordCount; ++word)
    for (std::uint64_t bits = std::exchange(words[word], 0); bits != 0; bits &= bits - 1) {
      const std::size_t bit = 64 * word + std::countr_zero(bits);
      const TrackedStream& tracked = trackedStreams[bit & ((std::size_t{1} << columnShift) - 1)];
      const AccessStream& stream = streams[tracked.stream];
      const auto iteration = static_cast<std::int64_t>(bit >> columnShift) + 1;
      *output++ = {iteration,
                   shard_.makeEvent((stream.address + iteration * stream.stride) >> lineShift_,
                                    tracked.label),
                   shard_.makeEventOffset(period_ * stream.stride >> lineShift_)};
    }
  countWork(static_cast<double>(eventCount + 2 * trackedStreams.size()) +
            static_cast<double>(wordCount) / 2);
}

// Emits the scheduled events for every period of iterations 1 to `lastIteration`.
void LineEventEmitter::emitPeriods(std::int64_t lastIteration) {
  const std::span events = std::span(periodicEvents_).first(periodicEventCount_);
  const std::size_t width = events.size();
  const int periodShift = std::countr_zero(static_cast<std::uint64_t>(period_));
  for (std::int64_t remaining = lastIteration; remaining > 0 && width > 0; remaining -= period_) {
    auto roundCount = static_cast<std::size_t>(remaining >> periodShift);
    if (roundCount * width > eventBatchSize - batchSize_)
      roundCount = (eventBatchSize - batchSize_) / width;
    for (std::size_t i = 0; i < width && roundCount > 0; ++i) {
      CacheEvent* output = &batch_[batchSize_ + i];
      CacheEvent event = events[i].event;
      const CacheEvent advance = events[i].advance;
#pragma GCC unroll 2
      for (std::size_t round = 0; round < roundCount; ++round, event += advance)
        output[round * width] = event;
      events[i].event = event;
    }
    batchSize_ += roundCount * width;
    remaining -= static_cast<std::int64_t>(roundCount) * period_;
    for (PeriodicEvent& periodic : events) {
      if (periodic.iteration > remaining) break;
      if (batchSize_ == eventBatchSize) flush();
      batch_[batchSize_++] = std::exchange(periodic.event, periodic.event + periodic.advance);
    }
  }
}

void LineEventEmitter::emitStreams(std::span<const AccessStream> streams,
                                   std::int64_t iterationCount) {
  if (streams.empty()) return;
  const auto width = static_cast<double>(streams.size());
  if (!isLongEnoughToElide(iterationCount, std::ssize(streams))) {
    countWork(workPerFilteredAccess * width * static_cast<double>(iterationCount));
    return emitAllAccesses(streams, 0, iterationCount);
  }
  if (elider_.updateTrackedStreams(streams)) {
    countWork(width * (4 + width / 4));
    selectGapTables(streams);
  }
  emitAllAccesses(streams, 0, 1);
  schedulePeriod(streams, std::min(period_, iterationCount - 2));
  emitPeriods(iterationCount - 2);
  emitAllAccesses(streams, iterationCount - 1, iterationCount);
}

} // namespace rafter::traffic
