#pragma once

#include "core/traffic/model/boxes.h"
#include "core/traffic/plan/access_plan.h"
#include "core/traffic/transfers.h"

// An IterationRange is consecutive iterations of one loop, with the enclosing induction variables
// fixed. Its *footprint* is the memory that it accesses, for all threads that share one cache. One
// iteration of the row loop of a five-point stencil accesses three rows and the output row; two
// iterations access six rows.
namespace rafter::traffic {

struct IterationRange {
  const PlanLoop* loop = nullptr;
  std::int64_t from = 0;
  std::int64_t count = 1;
  bool assumeUniform = false; // every iteration is assumed to resemble the loop's current one
  int firstReference = 0;     // of the loop's references, only these count
  int endReference = std::numeric_limits<int>::max();
};

// The memory that one reference accesses in an IterationRange.
struct ReferenceFootprint {
  const MemoryReference* reference = nullptr;
  AddressBox box;
  double indirectBytes = 0;  // replaces `box` for an indirect reference
  double cacheInstances = 1; // number of caches with an equivalent footprint
};

class FootprintCalculator {
public:
  FootprintCalculator(const AccessPlan& plan, int lineBytes, int threads, int sharingThreads);

  // Returns all iterations of `loop`; for a parallel loop, those of the middle thread.
  IterationRange getFullRange(const PlanLoop& loop, const InductionValues& inductionValues) const;
  // Returns the induction values of a parallel loop in the middle thread of any cache.
  IterationRange getMiddleThreadRange(const PlanLoop& loop,
                                      const InductionValues& inductionValues) const;

  double computeBytes(const IterationRange& iterationRange,
                      const InductionValues& inductionValues) const;

  // As in layer conditions: a stencil's rows and planes count in full, including their halos.
  double computeWorkingSet(const IterationRange& iterationRange,
                           const InductionValues& inductionValues) const;
  std::vector<ReferenceFootprint>
  computePaddedFootprints(const IterationRange& iterationRange,
                          const InductionValues& inductionValues) const;
  double computePaddedBytes(std::span<const ReferenceFootprint> arrayFootprints) const;

  // Returns the traffic of `iterationRange`, over all caches, if each line is fetched once and
  // written back once.
  ArrayTransfers computeTransfers(const IterationRange& iterationRange,
                                  const InductionValues& inductionValues) const;

  const AccessPlan& plan() const { return plan_; }

private:
  struct ThreadChunks { // the threads on one cache
    std::int64_t chunk = 0;
    std::int64_t count = 1;
  };
  struct ThreadSpread {
    BoxAxis axis;              // from one thread on a cache to the next
    std::int64_t offset = 0;   // from the sampled thread's addresses to the first thread's
    double cacheInstances = 1; // Patch::copies
    std::optional<std::size_t> splitDepth; // of the loop whose axis is one thread's part
  };
  enum class AccessFilter : std::uint8_t { All, Loads, Stores };

  ThreadChunks computeThreadChunks(std::int64_t tripCount) const;
  std::vector<ReferenceFootprint> computeFootprints(const IterationRange& iterationRange,
                                                    const InductionValues& inductionValues,
                                                    bool padded) const;
  std::optional<ReferenceFootprint> computeFootprint(const MemoryReference& reference,
                                                     const IterationRange& iterationRange,
                                                     InductionValues& inductionValues,
                                                     bool padded) const;
  // Returns the iterations of each loop around `reference` that `stretch` covers, and sets
  // `counters` to a representative one. Null if the reference does not execute.
  std::optional<std::vector<IterationRange>>
  selectIterations(const MemoryReference& reference, const IterationRange& iterationRange,
                   InductionValues& inductionValues) const;
  // Extends `axes`, one thread's, to all threads on one cache. `range` is of the parallel loop, and
  // `spansLoop` is true if it stands for the whole loop rather than for sampled iterations.
  ThreadSpread spreadOverThreads(const MemoryReference& reference, const IterationRange& range,
                                 bool spansLoop, std::vector<BoxAxis>& axes,
                                 InductionValues& inductionValues) const;
  double computeArrayBytes(std::span<const ReferenceFootprint> arrayFootprints,
                           AccessFilter accessFilter, bool unpadded) const;

  const AccessPlan& plan_;
  int lineBytes_;
  int threads_;
  int sharingThreads_;
  std::vector<bool> inStencil_; // by reference
};

// Returns the accesses in the iteration of `loop` that `counters` selects.
double estimateAccessCount(const AccessPlan& plan, const PlanLoop& loop,
                           InductionValues inductionValues);

// Calls `visit` with the patches of each array in turn.
template <typename Visit>
void forEachArray(std::span<const ReferenceFootprint> footprints, const Visit& visit) {
  while (!footprints.empty()) {
    const int array = footprints.front().reference->array;
    std::size_t count = 1;
    while (count < footprints.size() && footprints[count].reference->array == array) ++count;
    visit(array, footprints.first(count));
    footprints = footprints.subspan(count);
  }
}

} // namespace rafter::traffic
