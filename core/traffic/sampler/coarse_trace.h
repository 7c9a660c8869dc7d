#pragma once

#include "core/traffic/sampler/sampled_caches.h"

#include <optional>
#include <set>
#include <unordered_map>

// A *leaf* is a range of iterations whose lines take a small part of the cache and do not conflict.
// Only the first access to each of them can miss, so the *coarse trace* replaces the leaf by its
// boxes. Its cost depends on the lines that the kernel moves, and not on its iterations.
namespace rafter::traffic {

struct LeafShape {
  std::int64_t length = 0;   // in iterations; 0 if one iteration is too large
  double work = 0;           // to simulate one leaf
  double iterationLines = 0; // sampled lines in one iteration
};

class CoarseTrace {
public:
  // A leaf takes at most `leafFraction` of the caches.
  CoarseTrace(SampledCaches& caches, double leafFraction);

  double maxLeafLines() const { return maxLeafLines_; }
  double maxCollectionWork() const { return maxCollectionWork_; }

  // The shape is shared by all segments whose inner trip counts are within a factor of two.
  const LeafShape& findLeafShape(const LoopSegment& segment,
                                 const InductionValues& inductionValues);

  // Selects the set sample that contains a random line of `segment`, so that a segment whose lines
  // map to only a few sets is not missed. If `referenceClass` is set, the line is one of its.
  // Otherwise it is not of a reference that is concentrated in a few sets: the others conflict with
  // it there, and those sets do not represent them.
  void selectSetSample(LoopSegment segment, const InductionValues& inductionValues,
                       std::optional<int> referenceClass);
  void traceSegment(const LoopSegment& segment, InductionValues& inductionValues,
                    CacheHierarchy& hierarchy, const SampledCaches::EmitOptions& emitOptions);

private:
  std::uint64_t computeShapeKey(const LoopSegment& segment, const InductionValues& inductionValues);
  LeafShape measureLeafShape(const LoopSegment& segment, const InductionValues& inductionValues);
  bool hasSampledConflicts(const SegmentBoxes& boxes, const std::vector<CacheGeometry>& geometries,
                           const std::set<int>& ignoredClasses);
  bool hasConflicts(const SegmentBoxes& boxes, bool halvesWays,
                    const std::set<int>& ignoredClasses = {});
  std::set<int> findSinglePassClasses(const PlanLoop& loop) const;

  SampledCaches& caches_;
  double maxLeafLines_;
  double maxCollectionWork_;
  double quantile_ = 0;
  std::unordered_map<std::uint64_t, LeafShape> shapes_;
  InductionValues scratchValues_;
};

// Returns the parts of one iteration of `segment`: each inner loop, and each run of references.
std::vector<LoopSegment> splitIteration(const LoopSegment& segment,
                                        const ThreadPartition& partition,
                                        InductionValues& inductionValues);

} // namespace rafter::traffic
