#include "core/document/fusion.h"

#include "core/base/locale.h"
#include "core/base/message.h"

#include <algorithm>

namespace rafter::inline document {

void setFusion(Scene& scene, int kernelId, bool isFused) {
  const auto kernel = std::ranges::find(scene.kernels, kernelId, &Kernel::id);
  auto* source =
      kernel == scene.kernels.end() ? nullptr : std::get_if<KernelSource>(&kernel->definition);
  if (source == nullptr || source->fuse == isFused) return;
  source->fuse = false;
  Kernel unfused = *kernel;
  const auto formatName = [&] {
    return translateMessage("kernels.unfused-name", {{"name", kernel->name}});
  };
  unfused.name = formatName();
  source->fuse = isFused;
  const auto copy = std::ranges::find_if(scene.kernels, [&](const Kernel& other) {
    return other.id != kernelId && other.definition == unfused.definition &&
           isGeneratedInAnyLocale(other.name, formatName);
  });
  if (isFused && copy == scene.kernels.end()) {
    unfused.sequence.clear();
    scene.view.arrows.push_back({scene.addKernel(std::move(unfused)), kernelId});
  } else if (!isFused && copy != scene.kernels.end()) {
    scene.removeKernel(copy->id);
  }
  scene.selectedKernelId = kernelId;
}

} // namespace rafter::inline document
