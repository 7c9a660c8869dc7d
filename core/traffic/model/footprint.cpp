#include "core/traffic/model/footprint.h"

#include <algorithm>

namespace rafter::traffic {
namespace {

bool areStencilNeighbors(const MemoryReference& lhs, const MemoryReference& other) {
  return lhs.array == other.array && lhs.loops.back() == other.loops.back() &&
         lhs.address.terms == other.address.terms && lhs.address.constant != other.address.constant;
}

} // namespace

FootprintCalculator::FootprintCalculator(const AccessPlan& plan, int lineBytes, int threads,
                                         int sharingThreads)
    : plan_(plan), lineBytes_(lineBytes), threads_(threads), sharingThreads_(sharingThreads),
      inStencil_(plan.references.size()) {
  for (const PlanLoop* loop : plan.loops) {
    if (!loop->isInnermost) continue;
    bool stencil = false;
    for (int i = loop->firstReference; i < loop->endReference && !stencil; ++i)
      for (int j = loop->firstReference; j < i; ++j)
        stencil |= areStencilNeighbors(*plan.references[i], *plan.references[j]);
    std::fill(inStencil_.begin() + loop->firstReference, inStencil_.begin() + loop->endReference,
              stencil);
  }
}

FootprintCalculator::ThreadChunks
FootprintCalculator::computeThreadChunks(std::int64_t tripCount) const {
  if (tripCount <= 0) return {};
  const std::int64_t chunk = (tripCount - 1) / threads_ + 1;
  return {chunk, std::min<std::int64_t>(sharingThreads_, (tripCount - 1) / chunk + 1)};
}

IterationRange FootprintCalculator::getFullRange(const PlanLoop& loop,
                                                 const InductionValues& inductionValues) const {
  const std::int64_t tripCount = loop.evaluateTripCount(inductionValues);
  const std::int64_t count = loop.parallel ? computeThreadChunks(tripCount).chunk : tripCount;
  return {&loop, (tripCount - count) / 2, count};
}

IterationRange
FootprintCalculator::getMiddleThreadRange(const PlanLoop& loop,
                                          const InductionValues& inductionValues) const {
  const std::int64_t tripCount = loop.evaluateTripCount(inductionValues);
  const ThreadChunks threadChunks = loop.parallel ? computeThreadChunks(tripCount) : ThreadChunks{};
  const std::int64_t spread = (threadChunks.count - 1) * threadChunks.chunk;
  return {&loop, spread / 2, tripCount - spread};
}

std::vector<ReferenceFootprint>
FootprintCalculator::computeFootprints(const IterationRange& iterationRange,
                                       const InductionValues& inductionValues, bool padded) const {
  std::vector<ReferenceFootprint> result;
  InductionValues scratch;
  const int end = std::min(iterationRange.endReference, iterationRange.loop->endReference);
  for (int i = std::max(iterationRange.firstReference, iterationRange.loop->firstReference);
       i < end; ++i) {
    scratch = inductionValues;
    if (auto footprint = computeFootprint(*plan_.references[i], iterationRange, scratch, padded))
      result.push_back(std::move(*footprint));
  }
  std::ranges::sort(result, {}, [](const ReferenceFootprint& footprint) {
    return std::pair(footprint.reference->array, footprint.reference->index);
  });
  return result;
}

double FootprintCalculator::computeArrayBytes(std::span<const ReferenceFootprint> arrayFootprints,
                                              AccessFilter accessFilter, bool unpadded) const {
  std::vector<const AddressBox*> boxes;
  double maxIndirectBytes = 0;
  ValueRange covered{unbounded, -unbounded};
  ValueRange addressRange = covered;
  for (const ReferenceFootprint& footprint : arrayFootprints) {
    const MemoryReference& reference = *footprint.reference;
    if (accessFilter == (reference.isStore ? AccessFilter::Loads : AccessFilter::Stores)) continue;
    maxIndirectBytes = std::max(maxIndirectBytes, footprint.indirectBytes);
    if (reference.indirectModel) continue;
    boxes.push_back(&footprint.box);
    covered = {std::min(covered.low, footprint.box.start),
               std::max(covered.high, footprint.box.lastAddress())};
    addressRange = {std::min(addressRange.low, reference.addressRange.low),
                    std::max(addressRange.high, reference.addressRange.high)};
  }
  if (boxes.empty()) return maxIndirectBytes;
  const int elementBytes = plan_.arrays[arrayFootprints.front().reference->array].elementBytes;
  const std::int64_t line = lineBytes_;
  const std::int64_t hull =
      std::min(covered.high - covered.low + 2 * line,
               (addressRange.high & -line) - (addressRange.low & -line) + line);
  return std::max(maxIndirectBytes,
                  std::min(computeCoveredBytes(boxes, lineBytes_, unpadded ? elementBytes : 0),
                           static_cast<double>(hull)));
}

double FootprintCalculator::computeBytes(const IterationRange& iterationRange,
                                         const InductionValues& inductionValues) const {
  double sum = 0;
  forEachArray(computeFootprints(iterationRange, inductionValues, false),
               [&](int, std::span<const ReferenceFootprint> current) {
                 sum += computeArrayBytes(current, AccessFilter::All, false);
               });
  return sum;
}

std::vector<ReferenceFootprint>
FootprintCalculator::computePaddedFootprints(const IterationRange& iterationRange,
                                             const InductionValues& inductionValues) const {
  return computeFootprints(iterationRange, inductionValues, true);
}

double
FootprintCalculator::computePaddedBytes(std::span<const ReferenceFootprint> arrayFootprints) const {
  return computeArrayBytes(arrayFootprints, AccessFilter::All, true);
}

double FootprintCalculator::computeWorkingSet(const IterationRange& iterationRange,
                                              const InductionValues& inductionValues) const {
  double sum = 0;
  forEachArray(computePaddedFootprints(iterationRange, inductionValues),
               [&](int, std::span<const ReferenceFootprint> current) {
                 sum += computePaddedBytes(current);
               });
  return sum;
}

ArrayTransfers FootprintCalculator::computeTransfers(const IterationRange& iterationRange,
                                                     const InductionValues& inductionValues) const {
  ArrayTransfers arrays(plan_.arrays.size());
  forEachArray(
      computeFootprints(iterationRange, inductionValues, false),
      [&](int array, std::span<const ReferenceFootprint> current) {
        const double totalBytes = computeArrayBytes(current, AccessFilter::All, false);
        const double stored =
            std::min(totalBytes, computeArrayBytes(current, AccessFilter::Stores, false));
        const double read =
            current.front().reference->isStore ? totalBytes - stored
            : stored > 0
                ? std::min(totalBytes, computeArrayBytes(current, AccessFilter::Loads, false))
                : totalBytes;
        arrays[array].add(
            {read, totalBytes - read, stored},
            std::ranges::max(current, {}, &ReferenceFootprint::cacheInstances).cacheInstances);
      });
  return arrays;
}

} // namespace rafter::traffic
