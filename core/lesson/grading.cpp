#include "core/base/localized_number.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/lesson/quiz.h"
#include "core/wording/rates.h"

#include <cmath>

namespace rafter::inline lesson {
namespace {

double computeRelativeDistance(double given, double expected) {
  if (given == expected) return 0;
  if (given == 0 || expected == 0 || (given < 0) != (expected < 0)) return HUGE_VAL;
  return std::max(given / expected, expected / given) - 1;
}

} // namespace

Grade gradeValue(const AnswerField& field, double value, double tolerance) {
  Grade grade{Grade::Kind::Correct, makeMessage("grade.correct")};
  double nearest = computeRelativeDistance(value, field.value);
  for (const CommonMistake& mistake : field.mistakes) {
    // Ignore a mistake that happens to give the correct number.
    if (computeRelativeDistance(mistake.value, field.value) <= field.tolerance) continue;
    if (const double distance = computeRelativeDistance(value, mistake.value);
        distance < nearest - 1e-3) {
      nearest = distance;
      grade = {Grade::Kind::KnownMistake, mistake.message};
    }
  }
  if (nearest <= tolerance) return grade;
  if (!field.choices.empty()) return {Grade::Kind::Incorrect, makeMessage("grade.incorrect")};
  return {Grade::Kind::Incorrect,
          makeMessage(value > field.value ? "grade.too-high" : "grade.too-low")};
}

Grade gradeText(const AnswerField& field, std::string_view text) {
  while (text.ends_with(' ')) text.remove_suffix(1);
  double typedUnitSize = 1; // in the field's unit
  if (field.quantity == AnswerQuantity::FlopRate)
    for (const double size : {1.0, 1e3, 1e6, 1e9})
      if (const std::string unit = selectRatePrefix(size).formatFlopUnit(); text.ends_with(unit)) {
        text.remove_suffix(unit.size());
        typedUnitSize = size / field.unitSize;
      }
  if (field.quantity == AnswerQuantity::FlopIntensity && text.ends_with(englishIntensityUnit))
    text.remove_suffix(englishIntensityUnit.size());
  if (text.ends_with(field.unit)) text.remove_suffix(field.unit.size());
  if (const std::optional<double> value = parseLocalizedNumber(text))
    return gradeValue(field, *value * typedUnitSize, field.tolerance);
  const Message ambiguity = describeAmbiguousNumber(text);
  return {Grade::Kind::Unparsable, ambiguity.empty() ? makeMessage("grade.unparsable") : ambiguity};
}

std::string formatWithUnit(const AnswerField& field, double value) {
  if (field.quantity == AnswerQuantity::Cycles)
    return translateMessage("common.cycles", {{"count", value}});
  if (field.quantity == AnswerQuantity::FlopRate) return formatFlopRate(value * field.unitSize);
  // The number as shown must be within the tolerance.
  constexpr int maxDigitCount = 10;
  int digitCount = 3;
  while (digitCount < maxDigitCount && 5 * std::pow(10.0, -digitCount) > field.tolerance)
    ++digitCount;
  const std::string number = formatNumber(value, digitCount);
  return field.unit.empty() ? number : number + " " + field.unit;
}

std::string formatAnswer(const AnswerField& field) {
  if (!field.choices.empty())
    return formatMessage(field.choices.at(static_cast<std::size_t>(field.value)));
  return formatWithUnit(field, field.value);
}

} // namespace rafter::inline lesson
