#pragma once

#include "core/base/task_context.h"
#include "core/traffic/plan/access_plan.h"
#include "core/traffic/transfers.h"

namespace rafter::traffic {

// Returns the traffic of an ideal cache, by marking every line that the call accesses. Null if the
// arrays are too large for the bitmap or, unless `full`, if the work exceeds a limit.
std::optional<ArrayTransfers> countDistinctLines(const AccessPlan& plan, int lineBytes, bool full,
                                                 const TaskContext& context);

} // namespace rafter::traffic
