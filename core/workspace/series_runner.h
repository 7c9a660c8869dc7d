#pragma once

#include "core/document/results.h"
#include "core/workspace/nest_cache.h"
#include "core/workspace/runner.h"

#include <functional>

namespace rafter::inline workspace {

struct SeriesRequest {
  std::vector<Kernel> kernels;
  std::string parameter;
  std::string valuesText;  // for parseSeriesValues
  bool isMeasured = false; // a kernel that is given as formulas is only analyzed in any case
  NamedSizes defaultSizes; // for the other sizes, where a kernel has no value of its own
};

struct SeriesPointId {
  std::size_t kernelIndex = 0; // in SeriesRequest::kernels
  std::int64_t value = 0;
};

struct SeriesPointResult {
  std::optional<Diagnostic> error; // if set, the other members are empty
  Analysis analysis;
  std::optional<Measurement> measurement;
};

// Evaluates kernels at each value of a parameter, one point in each call. It blocks, and runs the
// user's code if the request is measured.
class SeriesRunner {
public:
  // Returns the conditions for RunSettings::device, which is empty unless a kernel runs on one.
  using ConditionsFactory = std::function<RunConditions(const std::string& device)>;

  struct PreparedKernel {
    Kernel kernel; // with its fixed sizes, and the device that runs it
    std::shared_ptr<const ParseResult> parseResult; // null for formulas
    RunConditions conditions;
    KernelSeries series; // has the points that were evaluated so far
  };

  // Throws InputError for what would fail every point of a kernel, before anything is timed.
  SeriesRunner(const SeriesRequest& request, const ConditionsFactory& makeConditions,
               const TaskContext& context = {});

  // Every kernel at the first value, then at the next, so a cancelled run leaves comparable series.
  std::vector<SeriesPointId> listPoints() const;

  // Call it in the order of listPoints(). A failure is recorded in the series and returned. Only
  // CancelledError is thrown.
  SeriesPointResult evaluatePoint(SeriesPointId point, const TaskContext& context = {});

  const std::vector<PreparedKernel>& kernels() const { return kernels_; }

private:
  PreparedKernel parseKernel(const Kernel& kernel, const SeriesRequest& request,
                             const TaskContext& context);
  void fixOtherSizes(PreparedKernel& prepared, NamedSizes& sharedDefaults,
                     const TaskContext& context);
  void addCacheBoundaries(PreparedKernel& prepared, const TaskContext& context);
  SeriesPointResult computePoint(const PreparedKernel& prepared, std::int64_t value,
                                 const TaskContext& context);
  std::shared_ptr<const ParseResult> parseOrThrow(const Kernel& kernel, const TaskContext& context);

  std::string parameter_;
  std::vector<std::int64_t> values_;
  Parser parser_;
  NestCache nests_{parser_};
  std::vector<PreparedKernel> kernels_;
};

} // namespace rafter::inline workspace
