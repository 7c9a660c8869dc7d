#include "core/machine/display_names.h"

#include "core/base/built_in_text.h"

namespace rafter::inline machine {

Message describeComputeMode(ComputeMode mode) {
  const Message precision = mode.precision == Precision::Any
                                ? makeMessage("mode.any-precision")
                                : describeBuiltInText(getPrecisionName(mode.precision));
  return makeMessage(mode.unit == ComputeUnit::Vector ? "mode.vector" : "mode.matrix",
                     {{"precision", precision}});
}

std::string translateComputeMode(ComputeMode mode) {
  return formatMessage(describeComputeMode(mode));
}

std::string translateRateName(const ComputeRate& rate) {
  std::string name = translateText(rate.name);
  // A measured ceiling is named after a vector width and an instruction mix.
  const std::size_t comma = rate.name.find(", ");
  if (name != rate.name || comma == std::string::npos) return name;
  return translateText(rate.name.substr(0, comma)) + ", " +
         translateText(rate.name.substr(comma + 2));
}

std::string translateRateName(const BandwidthRate& rate) {
  return translateMessage("mode.bandwidth-pattern", {{"level", getLevelName(rate.level)},
                                                     {"pattern", translateText(rate.pattern)}});
}

} // namespace rafter::inline machine
