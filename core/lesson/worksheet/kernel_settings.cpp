#include "core/lesson/worksheet/givens.h"

#include <algorithm>

namespace rafter::inline lesson {
namespace {

Message describeSizeValues(const KernelSource* source, const KernelResult& result) {
  const NamedSizes& values = result.analysis->sizes;
  if (values.empty()) return {};
  std::vector<Message> sizes;
  sizes.reserve(values.size());
  for (const auto& [name, value] : values)
    sizes.push_back(makeMessage("sizes.assignment", {{"name", name}, {"value", value}}));
  const bool replacesCodeValues =
      source != nullptr && std::ranges::any_of(result.nest->sizes, [&](const Size& size) {
        return size.value &&
               (size.value != values.at(size.name) || source->defines.contains(size.name));
      });
  return makeMessage(replacesCodeValues ? "sheet.sizes-replaced" : "sheet.sizes",
                     {{"sizes", sizes}});
}

Message describeDefines(const KernelSource& source, const NamedSizes& sizes) {
  std::vector<Message> defines;
  for (const auto& [name, value] : source.defines)
    if (!sizes.contains(name))
      defines.push_back(value.empty() ? makeMessage("common.verbatim", {{"text", name}})
                                      : makeMessage("sizes.plain-assignment",
                                                    {{"name", name}, {"value", value}}));
  return defines.empty() ? Message{} : makeMessage("sheet.defines", {{"defines", defines}});
}

Message describeElementBytes(const LoopNest& nest) {
  std::vector<Message> arrays;
  arrays.reserve(nest.arrays.size());
  for (const Array& array : nest.arrays)
    arrays.push_back(
        makeMessage("sheet.labeled", {{"label", array.name}, {"value", array.elementBytes}}));
  return arrays.empty() ? Message{} : makeMessage("sheet.element-bytes", {{"arrays", arrays}});
}

} // namespace

std::vector<Message> listKernelSettings(const Kernel& kernel, const KernelResult& result,
                                        bool needsElementBytes) {
  const auto* source = std::get_if<KernelSource>(&kernel.definition);
  std::vector<Message> settings{describeSizeValues(source, result)};
  if (source != nullptr) {
    settings.push_back(describeDefines(*source, result.analysis->sizes));
    if (needsElementBytes && (!source->headers.empty() || !result.headers.empty()))
      settings.push_back(describeElementBytes(*result.nest));
  }
  std::erase_if(settings, [](const Message& setting) { return setting.empty(); });
  return settings;
}

} // namespace rafter::inline lesson
