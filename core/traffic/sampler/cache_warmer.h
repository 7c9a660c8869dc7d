#pragma once

#include "core/traffic/sampler/coarse_trace.h"

// The contents of an LRU cache depend only on when each line was last used. So the warmer walks
// backwards from a segment, keeps only the last access to each line, and stops when the caches are
// full. Where earlier iterations add few lines, it takes geometrically more of them at a time.
namespace rafter::traffic {

class CacheWarmer {
public:
  CacheWarmer(SampledCaches& caches, CoarseTrace& coarseTrace);

  // Brings `hierarchy` to its state at the start of `segment`. Returns false if that takes more
  // than `maxWork`, and the state is incomplete.
  bool warmCaches(const LoopSegment& segment, InductionValues inductionValues,
                  CacheHierarchy& hierarchy, double maxWork);

private:
  // The kinds of access that have been kept for each key, in an open-addressed table.
  class AccessKindTable {
  public:
    void clear();
    std::uint64_t& findOrInsert(std::uint64_t key); // the kinds are its two lowest bits
    bool contains(std::uint64_t key) const { return slots_[findSlot(key)] != 0; }
    double size() const { return static_cast<double>(size_); }

  private:
    std::size_t findSlot(std::uint64_t key) const;
    std::vector<std::uint64_t> slots_ = std::vector<std::uint64_t>(1024);
    std::size_t size_ = 0;
  };
  enum class Repetition : std::uint8_t {
    None,     // some address has a stride in the loop
    Possible, // none has
    Periodic, // every few iterations access the same lines
  };
  struct KeptEvent {
    CacheEvent event = 0;
    int thread = 0;
  };

  bool areCachesFull() const;
  bool isDone() const;
  bool tracksThreads() const;
  void selectTrackedThreads(const LoopSegment& segment, const InductionValues& inductionValues);
  void walkSegment(const LoopSegment& segment, InductionValues& inductionValues);
  void walkIteration(const LoopSegment& segment, InductionValues& inductionValues);
  bool tryKeepLeaf(const LoopSegment& leaf, const InductionValues& inductionValues,
                   bool isIndivisible);
  void keepEvents();

  SampledCaches& caches_;
  CoarseTrace& coarseTrace_;
  std::vector<Repetition> repetitions_; // by loop
  double thinningWork_ = 0;             // past it, iterations that add few lines are sampled
  double endWork_ = 0;
  std::vector<KeptEvent> latestFirst_;
  AccessKindTable lines_;
  AccessKindTable threadLines_;
  std::vector<std::int64_t> missingLinesByThread_; // until its private caches are full
  int unfilledThreadCount_ = 0;
  std::vector<int> lineCountBySet_;
  double filledWayCount_ = 0;
};

} // namespace rafter::traffic
