#pragma once

#include "core/analysis/advice.h"
#include "core/base/json.h"

// What `analyze` prints, and `run` starts with.
namespace rafter::cli {

Json analysisToJson(const std::string& kernel, const Analysis& analysis, const Machine& machine);
std::string formatAnalysis(const std::string& kernel, const Analysis& analysis,
                           const Machine& machine, const std::vector<Advice>& advice = {});

} // namespace rafter::cli
