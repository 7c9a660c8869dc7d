#pragma once

#include "core/document/results.h"
#include "core/kernel/compiler_options.h"
#include "core/workspace/background_worker.h"

#include <deque>

namespace rafter::inline workspace {

// Caches recent and prefetched final results, so that an undo or the next step of a lesson shows
// its final values at once, without the reuse model's first.
class ResultCache {
public:
  const KernelResult* find(const Kernel& kernel, const Scene& scene) const;
  void insert(const Kernel& kernel, const Scene& scene, KernelResult result);

  // Analyzes the uncached kernels of `scenes` in the background.
  void prefetchResults(const std::vector<const Scene*>& scenes);

private:
  struct ResultCacheKey {
    decltype(Kernel::definition) definition;
    NamedSizes sizes;
    KernelOptions options;
    RunSettings run;
    CompilerOptions compilerOptions; // changes when `run` is approved
    Machine machine;
    std::optional<int> threads;
    std::string localeId; // of the diagnostics
    bool operator==(const ResultCacheKey&) const = default;
  };
  using ResultCacheEntry = std::pair<ResultCacheKey, KernelResult>;

  static ResultCacheKey makeKey(const Kernel& kernel, const Scene& scene);
  const KernelResult* findByKey(const ResultCacheKey& key) const;
  void storeEntry(ResultCacheEntry entry);

  std::deque<ResultCacheEntry> entries_;
  std::vector<ResultCacheKey> prefetchingKeys_;
  BackgroundWorker prefetchWorker_{BackgroundWorker::Priority::Low};
};

} // namespace rafter::inline workspace
