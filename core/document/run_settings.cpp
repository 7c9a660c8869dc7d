#include "core/document/run_settings.h"

#include "core/base/built_in_text.h"

#include <algorithm>

namespace rafter::inline document {
namespace {

bool hasFlag(const RunSettings& settings, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(settings.flags, [&](const std::string& flag) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return flag.starts_with(prefix); });
  });
}

} // namespace

const std::vector<FlagPreset>& getFlagPresets(Language language) {
  static const std::vector<FlagPreset> processor{
      {markTranslatable("Unoptimised"), "-O0", {"-O0"}},
      {markTranslatable("No vectorising"),
       markTranslatable("no SIMD"),
       {"-O3", "-march=native", "-fno-tree-vectorize", "-fno-tree-slp-vectorize"}},
      {markTranslatable("Optimised"), "-O3", RunSettings{}.flags},
      {markTranslatable("Fast math"),
       markTranslatable("fast math"),
       {"-O3", "-march=native", "-ffast-math"}},
      {markTranslatable("Fast math on all cores"),
       "OpenMP",
       {"-O3", "-march=native", "-ffast-math", "-fopenmp"}}};
  static const std::vector<FlagPreset> openCl{
      {markTranslatable("Unoptimised"), markTranslatable("unoptimised"), {"-cl-opt-disable"}},
      {markTranslatable("Optimised"), markTranslatable("optimised"), RunSettings{}.flags},
      {markTranslatable("Fast math"), markTranslatable("fast math"), {"-cl-fast-relaxed-math"}}};
  static const std::vector<FlagPreset> cuda{
      {markTranslatable("Unoptimised"), markTranslatable("unoptimised"), {"-G"}},
      {markTranslatable("Optimised"), markTranslatable("optimised"), RunSettings{}.flags},
      {markTranslatable("Fast math"), markTranslatable("fast math"), {"--use_fast_math"}}};
  static const std::vector<FlagPreset> python{
      {markTranslatable("As written"), "", RunSettings{}.flags}};
  if (language == Language::Python) return python;
  return language == Language::OpenCl ? openCl : language == Language::Cuda ? cuda : processor;
}

std::vector<FlagPreset> listFlagPresets(bool isForDevice) {
  std::vector<FlagPreset> presets = getFlagPresets(isForDevice ? Language::OpenCl : Language::C);
  if (isForDevice) presets.append_range(getFlagPresets(Language::Cuda));
  return presets;
}

bool usesPresetFlags(const RunSettings& settings) {
  const auto isAmongPresets = [&](const std::vector<FlagPreset>& presets) {
    return std::ranges::find(presets, settings.flags, &FlagPreset::flags) != presets.end();
  };
  return settings.compiler.empty() &&
         (isAmongPresets(listFlagPresets(false)) || isAmongPresets(listFlagPresets(true)));
}

bool hasOpenMpFlag(const RunSettings& settings) {
  return std::ranges::any_of(settings.flags, [](const std::string& flag) {
    return flag == "-fopenmp" || flag.starts_with("-fopenmp=") || flag == "-qopenmp";
  });
}

bool allowsReassociation(const RunSettings& settings) {
  return hasFlag(settings, {"-ffast-math", "-Ofast", "-fassociative-math",
                            "-funsafe-math-optimizations", "-cl-fast-relaxed-math"});
}

bool isUnoptimized(const RunSettings& settings) {
  if (!settings.device.empty()) return hasFlag(settings, {"-cl-opt-disable", "-G"});
  const auto last = std::find_if(settings.flags.rbegin(), settings.flags.rend(),
                                 [](const std::string& flag) { return flag.starts_with("-O"); });
  return last == settings.flags.rend() || *last == "-O0";
}

} // namespace rafter::inline document
