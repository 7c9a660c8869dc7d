#include "core/workspace/nest_cache.h"

#include "core/base/locale.h"
#include "core/run/approved_settings.h"

#include <algorithm>
#include <utility>

namespace rafter::inline workspace {

std::shared_ptr<const ParseResult> NestCache::getOrParse(const Kernel& kernel,
                                                         const TaskContext& context) {
  const auto& source = std::get<KernelSource>(kernel.definition);
  const NamedSizes& sizes = kernel.sizes;
  const CompilerOptions options = getCompilerOptions(kernel.run);
  auto result = getOrParse({source, options}, context);
  if (!result->nest) return result;
  KernelSource withConstants = source;
  for (const Size& size : result->nest->sizes) {
    const auto given = sizes.find(size.name);
    if (size.requiresReparse && given != sizes.end() && given->second != size.value)
      withConstants.defines[size.name] = std::to_string(given->second);
  }
  return withConstants.defines == source.defines ? result
                                                 : getOrParse({withConstants, options}, context);
}

std::shared_ptr<const ParseResult> NestCache::getOrParse(const Request& request,
                                                         const TaskContext& context) {
  // The first limit holds every kernel of a scene.
  constexpr std::size_t maxEntryCount = 1024, maxTextBytes = 16 * maxSourceBytes;
  if (std::exchange(localeId_, getLocaleId()) != getLocaleId()) recent_.clear();
  const auto cached =
      std::ranges::find_if(recent_, [&](const auto& entry) { return entry.first == request; });
  if (cached != recent_.end()) {
    std::rotate(recent_.begin(), cached, std::next(cached));
    if (!hasAnyFileChanged(recent_.front().second->headerSignatures)) return recent_.front().second;
    recent_.pop_front();
  }
  auto result =
      std::make_shared<const ParseResult>(parser_.parse(request.first, context, request.second));
  // A failure may be a missing header or a killed subprocess, so failures are not cached.
  if (!result->nest) return result;
  recent_.emplace_front(request, result);
  std::size_t textBytes = 0;
  const auto firstEvicted = std::ranges::find_if(recent_, [&](const auto& entry) {
    textBytes += entry.first.first.text.size();
    for (const auto& header : entry.second->headers) textBytes += header.second.size();
    return textBytes > maxTextBytes && entry.second != result;
  });
  recent_.erase(firstEvicted, recent_.end());
  if (recent_.size() > maxEntryCount) recent_.pop_back();
  return result;
}

} // namespace rafter::inline workspace
