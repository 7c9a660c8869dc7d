#include "core/wording/run_estimate.h"

namespace rafter::inline wording {

std::optional<PerformanceEstimate>
getRunEstimate(const MeasuredPoint& dot, const Measurement& measurement, const Analysis& analysis) {
  if (dot.validity != MeasuredPoint::Validity::Current || !(measurement.expectedSeconds > 0))
    return std::nullopt;
  PerformanceEstimate expected{.ceiling = measurement.expectedCeiling,
                               .seconds = measurement.expectedSeconds};
  expected.explanation = measurement.expectedExplanation;
  if (analysis.flops > 0) expected.gflops = *analysis.flops / *expected.seconds / 1e9;
  return expected;
}

std::vector<RunEstimate> collectRunEstimates(const Kernel& kernel, const Analysis& analysis,
                                             const Machine& machine) {
  std::vector<RunEstimate> estimates;
  for (const MeasuredPoint& dot : evaluateMeasurements(kernel, &analysis, machine)) {
    auto expected = getRunEstimate(dot, kernel.measurements[dot.index], analysis);
    // On the same cores the analysis has the estimate, and follows the kernel's switches. Only the
    // run has the one from the compiled code.
    if (expected && !dot.hasOwnRoofs && expected->explanation.empty()) expected = analysis.estimate;
    if (!expected) continue;
    std::erase_if(estimates,
                  [&](const RunEstimate& old) { return old.dot.threads == dot.threads; });
    estimates.push_back({dot, std::move(*expected)});
  }
  return estimates;
}

} // namespace rafter::inline wording
