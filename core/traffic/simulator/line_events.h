#pragma once

#include "core/base/task_context.h"
#include "core/traffic/simulator/access_elision.h"
#include "core/traffic/simulator/set_shard.h"

#include <array>
#include <limits>
#include <unordered_map>
#include <vector>

// Converts the iterations of an innermost loop to the events of one shard. The accesses that are
// elided, and those of other shards, cost nothing: a table gives the distance from each event of a
// stream to its next one, and the events of one period of the addresses are then repeated.
namespace rafter::traffic {

inline constexpr double workPerFilteredAccess = 0.3; // which may not become an event

// Thrown when the work, which is measured in events, exceeds WorkLimits::limit.
struct WorkLimitError : std::exception {};

struct WorkLimits {
  double expected = 1; // progress is measured against this
  double limit = std::numeric_limits<double>::infinity();
  double perEvent = 1; // the work of one event, which depends on the caches
};

class LineEventEmitter {
public:
  // `first` is the cache that the events go to, before `shard` scales it.
  LineEventEmitter(EventSink& sink, const CacheGeometry& first, const TaskContext& context,
                   const WorkLimits& plan, SetShard shard = {});

  void switchToThread(int thread) {
    if (thread != thread_) flush();
    thread_ = thread;
  }
  void emitAccess(std::int64_t address, CacheEvent label) {
    if (batchSize_ == eventBatchSize) flush();
    batch_[batchSize_] = shard_.makeEvent(address >> lineShift_, label);
    batchSize_ += shard_.containsLine(address >> lineShift_) ? 1 : 0;
  }
  void emitStreams(std::span<const AccessStream> streams, std::int64_t iterationCount);
  void flush();
  void countWork(double amount) {
    work_ += amount;
    if (work_ >= nextReport_) reportWork();
  }
  // For iterations that were not simulated: it counts as progress, and not towards the limit.
  void countSkippedWork(double amount) { skippedWork_ += amount; }
  double workDone() const { return work_; }

private:
  // By address modulo `blockBytes_`: the iterations to a stream's next event, or 0 if unknown.
  using GapTable = std::vector<std::int32_t>;
  struct GapTableReference {
    std::int64_t key = 0;
    GapTable* table = nullptr;
  };
  struct PeriodicEvent {
    std::int64_t iteration = 0;
    CacheEvent event = 0;
    CacheEvent advance = 0; // in one period
  };

  void reportWork();
  void emitAllAccesses(std::span<const AccessStream> streams, std::int64_t from, std::int64_t to);
  void selectGapTables(std::span<const AccessStream> streams);
  std::int32_t computeGap(std::int64_t address, std::int64_t stride, ElisionRule rule);
  void schedulePeriod(std::span<const AccessStream> streams, std::int64_t lastIteration);
  void emitPeriods(std::int64_t lastIteration);

  EventSink& sink_;
  SetShard shard_;
  AccessElider elider_;
  int lineShift_;
  std::int64_t blockBytes_; // of the lines in one period of the shard
  const TaskContext& context_;
  WorkLimits plan_;
  double work_ = 0;
  double skippedWork_ = 0;
  double nextReport_ = 0;
  int thread_ = 0;
  std::array<CacheEvent, eventBatchSize> batch_{};
  std::size_t batchSize_ = 0;

  std::unordered_map<std::int64_t, GapTable> gapTables_; // by stride and rule
  std::vector<GapTableReference> streamGapTables_;       // by tracked stream
  std::int64_t period_ = 1;                              // in iterations
  std::vector<std::uint64_t> eventBits_; // by iteration and tracked stream; 0 between calls
  std::vector<PeriodicEvent> periodicEvents_;
  std::size_t periodicEventCount_ = 0;
};

} // namespace rafter::traffic
