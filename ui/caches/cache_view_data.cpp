#include "ui/caches/cache_view_data.h"

#include "core/figure/diagram/diagram_builder.h"
#include "ui/chart/plot.h"
#include "ui/theme/translate.h"

#include <functional>

namespace rafter::ui {

std::optional<CacheViewData> makeCacheViewData(const Scene& scene, const Results& results) {
  const Kernel* kernel = scene.findKernel(scene.selectedKernelId);
  const auto found = results.find(scene.selectedKernelId);
  if (kernel == nullptr || found == results.end()) return std::nullopt;
  const KernelResult& result = found->second;
  if (!result.nest || !result.analysis || !result.analysis->fromCode) return std::nullopt;
  return CacheViewData{*kernel, result.nest, result.analysis, scene.machine, result.refining};
}

std::optional<CacheViewData> makeFormulaViewData(const Scene& scene, const Results& results) {
  const Kernel* kernel = scene.findKernel(scene.selectedKernelId);
  const auto found = results.find(scene.selectedKernelId);
  if (kernel == nullptr || !std::holds_alternative<NumericKernel>(kernel->definition) ||
      found == results.end() || !found->second.analysis || found->second.stale)
    return std::nullopt;
  return CacheViewData{*kernel, nullptr, found->second.analysis, scene.machine};
}

Drawing makeEmptyStateDrawing(const Scene& scene, const Results& results) {
  const Kernel* kernel = scene.findKernel(scene.selectedKernelId);
  if (kernel == nullptr) return makeMessageDrawing(translateLabel("caches.no-kernel"));
  if (std::holds_alternative<NumericKernel>(kernel->definition))
    return makeMessageDrawing(translateLabel("caches.numeric-kernel"));
  const auto found = results.find(kernel->id);
  if (found != results.end() && found->second.concealed)
    return makeMessageDrawing(translateLabel("label.concealed"));
  if (found != results.end() && !found->second.diagnostics.empty())
    return makeMessageDrawing(translateLabel("caches.not-parsed"));
  return makeMessageDrawing(QString());
}

Drawing makeMessageDrawing(const QString& text) {
  return makeDrawing(std::bind_front(figure::layOutMessage, text.toStdString()));
}

Drawing makeMessageDrawing(const Diagnostic& diagnostic) {
  QString text = translateLabel("label.error-with-hint",
                                {{"message", diagnostic.message}, {"hint", diagnostic.hint}})
                     .trimmed();
  text[0] = text[0].toUpper();
  return makeMessageDrawing(text);
}

} // namespace rafter::ui
