#pragma once

#include "core/traffic/plan/access_plan.h"

namespace rafter::traffic {

QuasiAffineExpr conjoinGuards(const QuasiAffineExpr& lhs, const QuasiAffineExpr& other);

// Does what a compiler would: unrolls short innermost loops and hoists their invariant references.
void optimizePlan(PlanLoop& root, bool keepWorkItems);

// Unrolls each loop that doubles or halves a stride, such as the stages of an FFT, if the plan
// stays small. The accesses and their order are the same, but each stage is then affine.
void unrollStages(PlanLoop& root);

// Interchanges the innermost work-item loops with the kernel's loops, so that the work-items
// execute each step together. Their induction variables get new ids, starting at
// `inductionVariableCount`. Returns AccessPlan::stepCount.
double applyLockstep(PlanLoop& root, const LockstepShape& lockstep, int& inductionVariableCount);

// Strip-mines `loop`, whose trip count is a constant, into whole strips of `stripLength`
// iterations. The new inner loop has the id `innerId`.
void stripMineLoop(PlanLoop& loop, std::int64_t stripLength, int innerId);

} // namespace rafter::traffic
