#include "core/workspace/result_cache.h"

#include "core/base/locale.h"
#include "core/run/approved_settings.h"
#include "core/workspace/evaluate.h"

#include <algorithm>
#include <utility>

namespace rafter::inline workspace {
namespace {

constexpr std::size_t maxCachedResults = 64;

} // namespace

ResultCache::ResultCacheKey ResultCache::makeKey(const Kernel& kernel, const Scene& scene) {
  return {
      kernel.definition, kernel.sizes,  kernel.options, kernel.run, getCompilerOptions(kernel.run),
      scene.machine,     scene.threads, getLocaleId()};
}

const KernelResult* ResultCache::findByKey(const ResultCacheKey& key) const {
  const auto found = std::ranges::find(entries_, key, &ResultCacheEntry::first);
  return found == entries_.end() ? nullptr : &found->second;
}

const KernelResult* ResultCache::find(const Kernel& kernel, const Scene& scene) const {
  const KernelResult* result = findByKey(makeKey(kernel, scene));
  const bool isValid =
      result != nullptr && result->analysis && !hasAnyFileChanged(result->headerFiles);
  return isValid ? result : nullptr;
}

void ResultCache::storeEntry(ResultCacheEntry entry) {
  std::erase_if(entries_,
                [&](const ResultCacheEntry& existing) { return existing.first == entry.first; });
  entries_.push_back(std::move(entry));
  if (entries_.size() > maxCachedResults) entries_.pop_front();
}

void ResultCache::insert(const Kernel& kernel, const Scene& scene, KernelResult result) {
  storeEntry({makeKey(kernel, scene), std::move(result)});
}

void ResultCache::prefetchResults(const std::vector<const Scene*>& scenes) {
  std::vector<ResultCacheKey> missingKeys;
  for (const Scene* scene : scenes)
    for (const Kernel& kernel : scene->kernels) {
      // A full simulation can take minutes, which is too expensive for a prefetch.
      if (!std::holds_alternative<KernelSource>(kernel.definition) ||
          kernel.options.method == TrafficMethod::Full)
        continue;
      if (ResultCacheKey key = makeKey(kernel, *scene); findByKey(key) == nullptr)
        missingKeys.push_back(std::move(key));
    }
  const auto isPrefetching = [this](const ResultCacheKey& key) {
    return std::ranges::find(prefetchingKeys_, key) != prefetchingKeys_.end();
  };
  if (std::ranges::all_of(missingKeys, isPrefetching)) return;

  prefetchingKeys_ = missingKeys;
  prefetchWorker_.start(
      [this, missingKeys](const TaskContext& context) -> BackgroundWorker::ResultCallback {
        Parser parser;
        NestCache nests(parser);
        for (const ResultCacheKey& missingKey : missingKeys) {
          const Kernel kernel{.definition = missingKey.definition,
                              .sizes = missingKey.sizes,
                              .options = missingKey.options,
                              .run = missingKey.run};
          const ResultCacheEntry entry{missingKey,
                                       evaluateCode(kernel, missingKey.machine, missingKey.threads,
                                                    nests, {context.stopToken})};
          prefetchWorker_.postResult(context, [this, entry] { storeEntry(entry); });
        }
        return nullptr;
      });
}

} // namespace rafter::inline workspace
