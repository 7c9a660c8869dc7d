#pragma once

#include "core/traffic/sampler/proportional_sample.h"
#include "core/traffic/sampler/segment_estimator.h"

// A *window* is a segment that is simulated by itself, in one group of threads, and whose traffic
// is multiplied by a weight. The planner divides a budget recursively: a segment that fits it is a
// window, and any other passes it on to a stratified sample of its iterations. So the work does not
// depend on the trip counts or on the depth of the nest.
namespace rafter::traffic {

// The outermost item around a window that was selected at random. The spread of the items of one
// selection gives the sampling error.
struct SamplingUnit {
  int selection = 0; // 0 if there is none
  int item = 0;

  bool operator==(const SamplingUnit&) const = default;
};

struct SampleWindow {
  LoopSegment segment;
  InductionValues inductionValues;
  int group = 0;
  double weight = 1;
  double estimatedWork = 0; // without WindowCosts
  SamplingUnit unit;
};

struct WindowCosts { // measured on earlier windows
  double warmingWork = 1;
  double workFactor = 1; // of SegmentEstimator::estimateWork
};

class WindowPlanner {
public:
  WindowPlanner(SampledCaches& caches, CoarseTrace& coarseTrace, SegmentEstimator& estimator,
                bool isExact);

  // Each call selects different windows.
  std::vector<SampleWindow> planWindows(double budget, const WindowCosts& costs);

private:
  struct PlanNode {
    LoopSegment segment;
    InductionValues inductionValues;
    std::optional<int> group; // null until one is selected
    double weight = 1;
    double budget = 0;
    SamplingUnit unit;
  };

  void planNode(PlanNode node);
  SamplingUnit makeUnit(const PlanNode& parent, const SampledItem& item, int selection);
  void planGroups(const PlanNode& node, double work);
  void planParts(PlanNode node);
  void planBlocks(const PlanNode& node, double work);
  std::vector<ItemCell> makeBlockCells(const PlanNode& node, std::int64_t length,
                                       std::int64_t cellCount);
  double countMaxWindows(const PlanNode& node) const;
  bool isGradual(const LoopSegment& segment, const InductionValues& inductionValues);
  double countSampledLevels(LoopSegment segment, InductionValues inductionValues, double work);
  double modelIterationLines(const LoopSegment& segment, InductionValues inductionValues);
  double drawPhase(std::size_t sequence);

  SampledCaches& caches_;
  CoarseTrace& coarseTrace_;
  SegmentEstimator& estimator_;
  bool isExact_;
  WindowCosts costs_;
  std::vector<SampleWindow> windows_;
  int lastUnitId_ = 0; // of a selection or an item
  std::vector<std::size_t>
      phaseIndices_;                   // by loop for its iterations and its parts, and for groups
  std::vector<std::int64_t> residues_; // by loop: the next one modulo its period
};

} // namespace rafter::traffic
