#include "core/lesson/answer_fields.h"

#include "core/lesson/placeholder_values.h"

namespace rafter::inline lesson::blanks {
namespace {

constexpr double countTolerance = 0.02;

// Converts totals for one call to values per iteration.
AnswerField scaleToIteration(const Analysis& analysis, AnswerField field) {
  field.tolerance = countTolerance;
  field.value = facts::divideByIterations(analysis, field.value);
  std::erase_if(field.mistakes, [](const CommonMistake& mistake) { return mistake.value <= 0; });
  for (CommonMistake& mistake : field.mistakes)
    mistake.value = facts::divideByIterations(analysis, mistake.value);
  return field;
}

AnswerField makeIntensityField(const Analysis& analysis, double intensity,
                               const std::optional<AnswerField>& bytes) {
  AnswerField field{.label = makeMessage("field.intensity"),
                    .unit = translateMessage("unit.flop-per-b"),
                    .quantity = AnswerQuantity::FlopIntensity,
                    .value = intensity};
  field.mistakes.push_back({1 / intensity, makeMessage("mistake.inverted-intensity")});
  if (!bytes) return field;
  const double flopsPerIteration = facts::divideByIterations(analysis, analysis.flops.value_or(0));
  for (const CommonMistake& mistake : bytes->mistakes)
    field.mistakes.push_back({flopsPerIteration / mistake.value, mistake.message});
  return field;
}

} // namespace

std::optional<AnswerField> makeFlopsField(const Analysis& analysis) {
  if (!analysis.fromCode) return std::nullopt;
  const OperationMix& mix = analysis.counts.mix;
  const auto totalFlops = static_cast<double>(analysis.counts.flops);
  const auto flopsExcluding = [totalFlops](std::uint64_t omitted) {
    return totalFlops - static_cast<double>(omitted);
  };
  AnswerField field{.label = makeMessage("field.flops"), .unit = "flop", .value = totalFlops};
  // With one multiplication both mistakes give the same number, so the message names both.
  if (mix.multiplies == mix.fusablePairs)
    field.mistakes.push_back(
        {flopsExcluding(mix.multiplies), makeMessage("mistake.missing-fused-multiply")});
  field.mistakes.push_back(
      {flopsExcluding(mix.multiplies), makeMessage("mistake.missing-multiply")});
  field.mistakes.push_back(
      {flopsExcluding(mix.fusablePairs + mix.fmas), makeMessage("mistake.fma-as-one")});
  field.mistakes.push_back({flopsExcluding(mix.adds), makeMessage("mistake.missing-additions")});
  return scaleToIteration(analysis, std::move(field));
}

std::optional<AnswerField> makeSourceBytesField(const Analysis& analysis) {
  if (!analysis.fromCode) return std::nullopt;
  const Counts& counts = analysis.counts;
  const auto bytes = static_cast<double>(counts.ruleBytes);
  const auto stores = static_cast<double>(counts.storeBytes);
  const bool loadsOnly = counts.rule == CountRule::LoadsOnly;
  AnswerField field{.label =
                        loadsOnly ? makeMessage("field.bytes-read") : makeMessage("field.bytes"),
                    .unit = "B",
                    .value = bytes};
  if (loadsOnly) {
    field.mistakes.push_back({bytes + stores, makeMessage("mistake.counted-store")});
  } else {
    field.mistakes.push_back({bytes - stores, makeMessage("mistake.missing-store")});
    field.mistakes.push_back({bytes + stores, makeMessage("mistake.counted-write-allocate")});
  }
  if (counts.flops > 0) {
    field.mistakes.push_back(
        {bytes / getElementBytes(counts.precision), makeMessage("mistake.elements")});
    if (counts.precision == Precision::Fp32)
      field.mistakes.push_back({bytes * 2, makeMessage("mistake.float-size")});
    if (counts.precision == Precision::Fp64)
      field.mistakes.push_back({bytes / 2, makeMessage("mistake.double-size")});
  }
  if (const auto& dram = analysis.traffic.levels[MemoryLevel::Dram])
    field.mistakes.push_back({dram->bytes.total(), makeMessage("mistake.dram-traffic")});
  return scaleToIteration(analysis, std::move(field));
}

std::optional<AnswerField> makeArithmeticIntensityField(const Analysis& analysis) {
  if (!analysis.arithmeticIntensity) return std::nullopt;
  return makeIntensityField(analysis, *analysis.arithmeticIntensity,
                            makeSourceBytesField(analysis));
}

std::optional<AnswerField> makeTrafficField(const Analysis& analysis) {
  const MemoryLevel level = analysis.markerLevel;
  if (!analysis.fromCode || !analysis.traffic.levels[level]) return std::nullopt;
  const Transfers& moved = analysis.traffic.levels[level]->bytes;
  const Counts& counts = analysis.counts;
  const auto asWritten = static_cast<double>(counts.loadBytes + counts.storeBytes);
  AnswerField field{.label = makeMessage("field.traffic", {{"level", getLevelName(level)}}),
                    .unit = "B",
                    .value = moved.total()};
  if (moved.writeAllocated > countTolerance * moved.total())
    field.mistakes.push_back(
        {moved.total() - moved.writeAllocated, makeMessage("mistake.missing-write-allocate")});
  else
    field.mistakes.push_back(
        {moved.total() + moved.written, makeMessage("mistake.no-write-allocate")});
  field.mistakes.push_back({moved.read, makeMessage("mistake.missing-store")});
  const Message ignoredCache =
      makeMessage(asWritten > moved.total() ? "mistake.ignored-reuse" : "mistake.ignored-lines");
  field.mistakes.push_back({asWritten, ignoredCache});
  if (asWritten > moved.total()) {
    field.mistakes.push_back({asWritten + moved.writeAllocated, ignoredCache});
    field.mistakes.push_back({static_cast<double>(counts.loadBytes), ignoredCache});
  }
  return scaleToIteration(analysis, std::move(field));
}

std::optional<AnswerField> makeOperationalIntensityField(const Analysis& analysis) {
  const std::optional<double> intensity = analysis.intensity[analysis.markerLevel];
  if (!intensity) return std::nullopt;
  AnswerField field = makeIntensityField(analysis, *intensity, makeTrafficField(analysis));
  if (analysis.markerLevel != MemoryLevel::Dram)
    field.label =
        makeMessage("field.intensity-at-level", {{"level", getLevelName(analysis.markerLevel)}});
  return field;
}

std::optional<AnswerField> makeBoundField(const Analysis& analysis) {
  if (!analysis.bound.gflops) return std::nullopt;
  AnswerField field{.label = makeMessage("field.bound"),
                    .unit = "GFLOP/s",
                    .quantity = AnswerQuantity::FlopRate,
                    .value = *analysis.bound.gflops};
  const std::optional<ComputeRate>& peak = analysis.roofs.compute;
  if (peak) field.mistakes.push_back({peak->gflops, makeMessage("mistake.peak")});
  const std::optional<BandwidthRate>& slope = analysis.roofs.bandwidth[analysis.markerLevel];
  const std::optional<AnswerField> intensity = makeOperationalIntensityField(analysis);
  if (!slope || !intensity) return field;
  if (analysis.bound.kind != Bound::Kind::Bandwidth)
    field.mistakes.push_back(
        {intensity->value * slope->gbs, makeMessage("mistake.bandwidth-rate")});
  for (const CommonMistake& mistake : intensity->mistakes)
    field.mistakes.push_back({mistake.value * slope->gbs, mistake.message});
  return field;
}

std::optional<AnswerField> makeBottleneckField(const Analysis& analysis) {
  const Bound& kernelBound = analysis.bound;
  if (!kernelBound.gflops && !kernelBound.seconds) return std::nullopt;
  AnswerField field{.label = makeMessage("field.bottleneck"), .tolerance = 0};
  const auto addChoice = [&](Message choice, bool isCorrect, Message feedback) {
    const auto index = static_cast<double>(field.choices.size());
    field.choices.push_back(std::move(choice));
    if (isCorrect)
      field.value = index;
    else
      field.mistakes.push_back({index, std::move(feedback)});
  };
  const bool isDependenceBound = !kernelBound.level && kernelBound.kind == Bound::Kind::Dependency;
  addChoice(makeMessage("choice.compute"), kernelBound.kind == Bound::Kind::Compute,
            makeMessage("mistake.not-compute"));
  for (const MemoryLevel level : allLevels)
    if (analysis.roofs.bandwidth[level])
      addChoice(makeMessage("choice.bandwidth", {{"level", getLevelName(level)}}),
                kernelBound.level == level, makeMessage("mistake.not-bandwidth"));
  if (analysis.link)
    addChoice(makeMessage("choice.link", {{"link", analysis.link->rate.name}}),
              kernelBound.kind == Bound::Kind::Link, makeMessage("mistake.not-link"));
  if (analysis.pipeline)
    addChoice(makeMessage("choice.dependence"), isDependenceBound,
              makeMessage("mistake.not-dependence"));
  else
    addChoice(makeMessage("choice.latency"), false, makeMessage("mistake.latency"));
  return field;
}

std::optional<AnswerField> askIterationIntensity(const Analysis& analysis) {
  const std::optional<AnswerField> bytes = makeTrafficField(analysis);
  if (!bytes || bytes->value <= 0) return std::nullopt;
  AnswerField field{.label = makeMessage("field.intensity"),
                    .unit = figure::DisplayUnits{.iterations = true}.intensityUnit(),
                    .quantity = AnswerQuantity::IterationIntensity,
                    .value = 1 / bytes->value};
  field.mistakes.push_back({bytes->value, makeMessage("mistake.inverted-iterations")});
  for (const CommonMistake& mistake : bytes->mistakes)
    field.mistakes.push_back({1 / mistake.value, mistake.message});
  return field;
}

std::optional<AnswerField> askIterationRate(const Analysis& analysis,
                                            const figure::DisplayUnits& chartUnits) {
  if (!analysis.bound.iterationsPerSecond) return std::nullopt;
  const figure::DisplayUnits units{.iterations = true, .millions = chartUnits.millions};
  return AnswerField{.label = makeMessage("field.bound"),
                     .unit = units.rateUnit(),
                     .quantity = AnswerQuantity::IterationRate,
                     .value = units.toDisplayRate(*analysis.bound.iterationsPerSecond / 1e9),
                     .unitSize = units.rateUnitSize()};
}

std::optional<AnswerField> makeInitiationIntervalField(const Analysis& analysis) {
  if (!analysis.pipeline || !analysis.pipeline->busiestLoop) return std::nullopt;
  const LoopInterval& busiest = *analysis.pipeline->busiestLoop;
  AnswerField field{.label = makeMessage("field.ii", {{"loop", busiest.getName()}}),
                    .unit = translateMessage("field.cycles-unit"),
                    .quantity = AnswerQuantity::Cycles,
                    .value = busiest.ii,
                    .tolerance = countTolerance};
  field.mistakes.push_back({1, makeMessage("mistake.ideal-ii")});
  for (const LoopInterval& loop : analysis.pipeline->intervals)
    if (loop.ii != busiest.ii)
      field.mistakes.push_back(
          {loop.ii, makeMessage("mistake.other-loop", {{"loop", loop.getName()}})});
  return field;
}

} // namespace rafter::inline lesson::blanks
