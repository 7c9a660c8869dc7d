#include "core/base/join.h"
#include "core/base/locale.h"
#include "core/figure/table.h"
#include "core/lesson/worksheet/worksheet.h"

#include <format>

namespace rafter::inline lesson {
namespace {

std::string getFieldId(const AnswerField& field) {
  constexpr std::string_view labelIdPrefix = "field.";
  if (field.quantity == AnswerQuantity::FlopIntensity) return "intensity"; // at any level
  return field.label.id.substr(labelIdPrefix.size());
}

// The columns answer, unit and tolerance.
std::string formatAnswerColumns(const AnswerField& field) {
  if (!field.choices.empty()) return figure::escapeCsvField(formatAnswer(field)) + ",,";
  std::string unit = field.unit; // translated, for the quantities below
  if (field.quantity == AnswerQuantity::FlopIntensity) unit = englishIntensityUnit;
  if (field.quantity == AnswerQuantity::Cycles) unit = "cycles";
  if (field.quantity == AnswerQuantity::IterationIntensity) unit = "iterations/byte";
  if (field.quantity == AnswerQuantity::IterationRate)
    unit = field.unitSize == 1 ? "billion iterations/s" : "million iterations/s";
  return std::format("{},{},{}", figure::formatCsvNumber(field.value), figure::escapeCsvField(unit),
                     figure::formatCsvNumber(field.tolerance));
}

// The columns machine, threads and sizes.
std::string formatDrawColumns(const SheetQuestion& question) {
  std::vector<std::string> sizes;
  sizes.reserve(question.sizes.size());
  for (const auto& [name, value] : question.sizes)
    sizes.push_back(std::format("{}={}", name, value));
  return std::format("{},{},{}", figure::escapeCsvField(question.machineId), question.threads,
                     figure::escapeCsvField(join(sizes, " ")));
}

} // namespace

std::string exportAnswerKeyCsv(const Worksheet& worksheet) {
  const ScopedLocale englishScope(englishLocaleId);
  std::string csv = "variant,question,step,field,answer,unit,tolerance,machine,threads,sizes\n";
  for (std::size_t variant = 0; variant < worksheet.variants.size(); ++variant)
    for (std::size_t index = 0; index < worksheet.variants[variant].size(); ++index) {
      const SheetQuestion& question = *worksheet.variants[variant][index];
      for (const AnswerField& field : question.quiz.fields)
        csv +=
            std::format("{},{},{},{},{},{}\n", variant + 1, index + 1, question.stepNumber,
                        getFieldId(field), formatAnswerColumns(field), formatDrawColumns(question));
    }
  return csv;
}

} // namespace rafter::inline lesson
