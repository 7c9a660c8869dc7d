#include "core/wording/rates.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/wording/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

namespace rafter::inline wording {
namespace {

// Up to 9999 giga, a prefix keeps every digit of the integer.
int countRateDigits(double gigaRate, const RatePrefix& prefix) {
  const double value = gigaRate / prefix.size;
  return prefix.size > 1 && value < 10 ? 4 : countRoofDigits(value);
}

std::string formatPrefixedRate(double gigaRate, std::string_view unit, int minDigits = 0) {
  const RatePrefix prefix = selectRatePrefix(gigaRate);
  const int digits = std::max(minDigits, countRateDigits(gigaRate, prefix));
  return std::format("{} {}{}", formatNumber(gigaRate / prefix.size, digits), prefix.symbol, unit);
}

// The fewest digits of both factors at which the product is correct to its last printed digit.
std::string formatSlopeTerm(double intensity, double gbs, bool inverted, bool withUnit) {
  const auto getPrefix = [withUnit](double rate) {
    return withUnit ? selectRatePrefix(rate) : RatePrefix{};
  };
  const double rate = intensity * gbs;
  const double lastDigitUnit =
      std::min(getPrefix(rate).size, std::pow(10, std::floor(std::log10(rate)) + 1 -
                                                      countRateDigits(rate, getPrefix(rate))));
  const double factor = inverted ? 1 / intensity : intensity;
  const int minGbsDigits = countRateDigits(gbs, getPrefix(gbs));
  int digits = defaultDigits;
  for (; digits < maxDigits; ++digits) {
    const double roundedFactor = roundToDigits(factor, digits);
    const double roundedGbs = roundToDigits(gbs, std::max(digits, minGbsDigits));
    const double product = inverted ? roundedGbs / roundedFactor : roundedGbs * roundedFactor;
    if (!(std::abs(product - rate) > lastDigitUnit)) break;
  }
  const std::string bandwidth = withUnit ? formatPrefixedRate(gbs, "B/s", digits)
                                         : formatNumber(gbs, std::max(digits, minGbsDigits));
  return inverted ? std::format("{} ÷ {}", bandwidth, formatNumber(factor, digits))
                  : std::format("{} × {}", formatNumber(factor, digits), bandwidth);
}

} // namespace

RatePrefix selectRatePrefix(double gigaRate) {
  static constexpr std::array<RatePrefix, 3> prefixes{{{1e9, 'E'}, {1e6, 'P'}, {1e3, 'T'}}};
  for (const RatePrefix& prefix : prefixes)
    if (gigaRate >= 0.99995 * prefix.size) return prefix;
  return {};
}

std::string formatFlopRate(double gflops) {
  return formatPrefixedRate(gflops, "FLOP/s");
}

std::string formatBriefFlopRate(double gflops) {
  return selectRatePrefix(gflops) == RatePrefix{} ? formatRoofValue(gflops)
                                                  : formatFlopRate(gflops);
}

std::string formatByteRate(double gbs) {
  return formatPrefixedRate(gbs, "B/s");
}

std::string formatBandwidthProduct(double intensity, double gbs, bool withUnit) {
  return formatSlopeTerm(intensity, gbs, false, withUnit);
}

std::string formatRooflineFormula(const RooflineTerms& terms) {
  const std::string result = terms.unit.empty()
                                 ? formatFlopRate(terms.rate)
                                 : std::format("{} {}", formatRoofValue(terms.rate), terms.unit);
  if (!terms.bandwidth) return translateMessage("derivation.peak", {{"rate", result}});
  const double largestTerm = std::max({terms.peak.value_or(0), *terms.bandwidth, terms.rate});
  const bool withUnits = terms.unit.empty() && selectRatePrefix(largestTerm) != RatePrefix{};
  const std::string slope =
      formatSlopeTerm(terms.intensity, *terms.bandwidth, terms.inverted, withUnits);
  if (!terms.peak) return std::format("{} = {}", slope, result);
  return translateMessage("derivation.minimum", {{"peak", withUnits ? formatFlopRate(*terms.peak)
                                                                    : formatRoofValue(*terms.peak)},
                                                 {"slope", slope},
                                                 {"result", result}});
}

} // namespace rafter::inline wording
