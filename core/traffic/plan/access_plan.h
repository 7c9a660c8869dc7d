#pragma once

#include "core/base/message.h"
#include "core/kernel/loop_nest.h"
#include "core/kernel/ranges.h"
#include "core/symbolic/quasi_affine_expr.h"
#include "core/traffic/indirect.h"

#include <map>
#include <memory>

// A kernel at given sizes, reduced to its loops and the addresses that they access.
//
// Branches become guards, short inner loops are unrolled, and an element that is invariant in an
// inner loop is loaded before that loop and stored after it. So a matrix product is
//
//   i[ j[ load c, k[load a, load b], store c ] ]
namespace rafter::traffic {

using symbolic::AffineSegment;
using symbolic::QuasiAffineExpr;

using InductionValues = std::vector<std::int64_t>; // by loop id
inline constexpr std::int64_t unbounded = INT64_MAX;

struct PlanLoop;

// The address distribution of an indirect reference, for the reuse model.
struct IndirectAccessModel {
  QuasiAffineExpr origin;   // its address for an index of 0
  QuasiAffineExpr position; // in the index array
  double bytesPerEntry = 0; // mean address increment per index entry
  double scatterBytes = 0;
};

struct MemoryReference {
  int array = 0;
  bool isStore = false;
  int bytes = 8;
  QuasiAffineExpr address;
  QuasiAffineExpr guard{1};
  std::optional<IndirectAccessModel> indirectModel;
  ValueRange addressRange;                   // of its addresses
  std::map<int, ValueRange> iterationLimits; // by loop id: the iterations that its guards allow
  int index = 0;                             // in AccessPlan::references
  std::vector<const PlanLoop*> loops;        // enclosing loops, from the root inwards
};

struct PlanStep;

struct PlanLoop {
  int id = 0;
  QuasiAffineExpr tripCount{1};
  QuasiAffineExpr guard{1};
  bool parallel = false;
  bool workItems = false;
  std::vector<PlanStep> body;

  int index = 0; // in AccessPlan::loops
  int depth = 0; // its index in MemoryReference::loops
  int firstReference = 0;
  int endReference = 0;
  bool isInnermost = true;
  bool hasVaryingBody = false; // trip counts or guards inside it depend on its induction variable

  std::int64_t evaluateTripCount(const InductionValues& inductionValues) const;
};

struct PlanStep : std::variant<MemoryReference, PlanLoop> {
  using variant::variant;
};

struct PlanArray {
  std::string name;
  int elementBytes = 8;
  std::vector<std::int64_t> extents;
  std::int64_t start = 0;  // address of its lowest element
  std::int64_t origin = 0; // of element 0
  std::int64_t bytes = 0;
  double executedFraction = 1; // of its accesses in the plan; the others pad a partial strip
};

struct AccessPlan {
  std::unique_ptr<PlanLoop> root; // one iteration of it is one call
  std::vector<PlanArray> arrays;
  std::vector<const MemoryReference*> references; // in program order
  std::vector<const PlanLoop*> loops;
  int inductionVariableCount = 0;
  std::int64_t bytes = 0; // from the start of the first array to the end of the last
  std::vector<Message> assumptions;
  double stepCount = 1; // with LockstepShape::isOneStep: how many such sets one call has
};

// The work-items of a GPU that advance together: at most `items`, in rows of at most `width`.
struct LockstepShape {
  std::int64_t items = 1;
  std::int64_t width = 1;
  std::map<int, std::int64_t> itemsByLoop; // by loop id; replaces `items` and `width` for that loop
  bool isOneStep = false; // keeps only the middle set of work-items that advance together
};

struct PlanOptions {
  int lineBytes = 64;
  std::vector<int> parallelLoops;
  IndirectPattern indirect = IndirectPattern::Banded;
  bool globalOnly = false;  // local and private arrays are on the chip
  bool unoptimized = false; // nothing is unrolled or kept in a register
  std::optional<LockstepShape> lockstep;
};

AccessPlan planAccesses(const LoopNest& nest, const SizeValues& sizes, const PlanOptions& options);

} // namespace rafter::traffic
