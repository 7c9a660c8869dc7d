#include "ui/pipeline/report_request.h"

#include "core/base/message.h"
#include "core/figure/diagram/diagram_builder.h"

namespace rafter::ui {

ReportRequest makeReportRequest(const Scene& scene, const Results& results) {
  const Kernel* kernel = scene.findKernel(scene.selectedKernelId);
  if (kernel == nullptr || !std::holds_alternative<KernelSource>(kernel->definition))
    return {.unavailableReason = translateMessage("pipeline.no-kernel")};
  const auto found = results.find(kernel->id);
  if (found == results.end()) return {.unavailableReason = translateMessage("pipeline.reading")};
  const KernelResult& result = found->second;
  if (result.concealed) return {.unavailableReason = translateMessage("label.concealed")};
  if (result.stale || !result.nest || !result.analysis) {
    for (const Diagnostic& message : result.diagnostics)
      if (message.severity == Severity::Error)
        return {.unavailableReason =
                    translateMessage("pipeline.no-report", {{"reason", message.message}})};
    return {.unavailableReason = translateMessage("pipeline.reading")};
  }
  return {result.nest, result.analysis->sizeValues, scene.machine, kernel->options.reorderSums};
}

ReportResult computeReport(const ReportRequest& request, const TaskContext& context) {
  if (!request.nest) return {.message = request.unavailableReason};
  try {
    auto report = std::make_shared<const LoopReport>(buildLoopReport(
        *request.nest, request.sizes, request.machine, request.reorderSums, context));
    if (report->loops.empty())
      return {.message = isNdRange(*request.nest) ? translateMessage("pipeline.ndrange")
                                                  : translateMessage("pipeline.no-loop")};
    return {.report = std::move(report)};
  } catch (const InputError& inputError) {
    return {.message = translateMessage("pipeline.no-report",
                                        {{"reason", inputError.diagnostic().message}})};
  }
}

figure::LayoutFunction makeReportLayout(const ReportResult& reportResult) {
  return [reportResult](const figure::LayoutContext& context) {
    return reportResult.report ? figure::layOutLoopReport(*reportResult.report, context)
                               : figure::layOutMessage(reportResult.message, context);
  };
}

figure::LayoutFunction makeLoopLayout(const ReportResult& reportResult, int loopId,
                                      figure::LoopLayoutFunction layOutLoop) {
  return [reportResult, loopId,
          layOutLoop = std::move(layOutLoop)](const figure::LayoutContext& context) {
    return reportResult.report
               ? figure::layOutSelectedLoop(*reportResult.report, loopId, layOutLoop, context)
               : figure::layOutMessage(reportResult.message, context);
  };
}

} // namespace rafter::ui
