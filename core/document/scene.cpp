#include "core/document/scene.h"

#include "core/base/message.h"
#include "core/kernel/gallery.h"

#include <algorithm>
#include <set>

namespace rafter::inline document {
namespace {

bool hasSourceCode(const Kernel& kernel) {
  return std::holds_alternative<KernelSource>(kernel.definition);
}

} // namespace

Kernel* Scene::findKernel(int id) {
  const auto found = std::ranges::find(kernels, id, &Kernel::id);
  return found == kernels.end() ? nullptr : &*found;
}

const Kernel* Scene::findKernel(int id) const {
  const auto found = std::ranges::find(kernels, id, &Kernel::id);
  return found == kernels.end() ? nullptr : &*found;
}

int Scene::addKernel(Kernel kernel) {
  kernel.id = kernels.empty() ? 1 : std::ranges::max(kernels, {}, &Kernel::id).id + 1;
  if (hasSourceCode(kernel)) kernel.options.rule = getCountRule().value_or(kernel.options.rule);
  kernel.series.reset();
  selectedKernelId = kernel.id;
  kernels.push_back(std::move(kernel));
  return selectedKernelId;
}

void Scene::removeKernel(int id) {
  std::erase_if(kernels, [id](const Kernel& kernel) { return kernel.id == id; });
  std::erase_if(view.arrows,
                [id](const KernelArrow& arrow) { return arrow.from == id || arrow.to == id; });
  if (view.concealedKernelId == id) {
    view.concealedKernelId = 0;
    view.acceptsGuess = false;
  }
  if (selectedKernelId == id) selectedKernelId = kernels.empty() ? 0 : kernels.back().id;
}

void Scene::setMachine(Machine newMachine) {
  machine = std::move(newMachine);
  baseline.reset();
  threads.reset();
}

std::optional<CountRule> Scene::getCountRule() const {
  if (const Kernel* kernel = findKernel(selectedKernelId);
      kernel != nullptr && hasSourceCode(*kernel))
    return kernel->options.rule;
  const auto first = std::ranges::find_if(kernels, hasSourceCode);
  return first == kernels.end() ? std::nullopt : std::optional(first->options.rule);
}

void Scene::setCountRule(CountRule rule) {
  for (Kernel& kernel : kernels)
    if (hasSourceCode(kernel)) kernel.options.rule = rule;
}

bool Scene::hasMixedCountRules() const {
  std::set<CountRule> rules;
  for (const Kernel& kernel : kernels)
    if (kernel.visible && hasSourceCode(kernel)) rules.insert(kernel.options.rule);
  return rules.size() > 1;
}

std::optional<Kernel> makeGalleryKernel(std::string_view id) {
  const GalleryKernel* entry = findGalleryKernel(id);
  if (entry == nullptr) return std::nullopt;
  if (entry->numbers)
    return Kernel{
        .name = translateText(entry->name), .definition = *entry->numbers, .sizes = entry->sizes};
  return Kernel{
      .name = translateText(entry->name), .definition = entry->source, .sizes = entry->sizes};
}

} // namespace rafter::inline document
