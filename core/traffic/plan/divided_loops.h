#pragma once

#include "core/traffic/plan/access_plan.h"

namespace rafter::traffic {

// Replaces a loop over i whose addresses contain i / d or i % d by a loop over the quotient around
// one over the remainder, so that each address has one stride in each loop. The work-items that
// `lockstep.itemsByLoop` gives the loop are divided between the two. A last, partial
// quotient runs in full, which PlanArray::executedFraction records.
void splitDividedLoops(AccessPlan& plan, LockstepShape& lockstep);

} // namespace rafter::traffic
