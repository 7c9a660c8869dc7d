#include "core/figure/axis_title.h"

#include <format>
#include <regex>

namespace rafter::figure {
namespace {

// Group 1 is the precision after the unit.
std::regex buildUnitPattern() {
  const std::string multiplier = R"((?:(?:million|billion|mega|giga|tera|10\^\d\d?)[ -]?)?)";
  const std::string work = "[kmgtpe]?(?:flop|op|iteration|iter)s?";
  const std::string per = "(?: ?[/:] ?| per )";
  const std::string bytes = "(?:(?:dram|l[123]) )?(?:bytes?|b)";
  const std::string time = "(?:seconds?|sec|s|cycles?|cy|clock)";
  // Without a prefix, "flops" is a unit only at the end of the title or of a bracket.
  const std::string bareRate = R"([kmgtp]flops?|flops(?=[\])]|$))";
  return std::regex(std::format(R"(\b(?:{0}{1}{2}(?:{3}|{4})|{3}{2}{1}|{5})\b(, FP\d\d)?)",
                                multiplier, work, per, bytes, time, bareRate),
                    std::regex::icase);
}

} // namespace

std::string applyAxisUnit(const std::string& title, const std::string& unit,
                          const std::string& precisionSuffix) {
  static const std::regex unitPattern = buildUnitPattern();
  std::smatch match;
  if (!std::regex_search(title, match, unitPattern))
    return title.contains(unit) ? title : std::format("{} ({})", title, unit);
  return std::regex_replace(title, unitPattern, match[1].matched ? unit + precisionSuffix : unit);
}

} // namespace rafter::figure
