#include "app/rafter/worksheet_options.h"

#include "core/base/locale.h"
#include "core/base/output_file.h"
#include "core/lesson/worksheet/variant_space.h"

#include <format>
#include <print>

namespace rafter::cli {

void addWorksheetOptions(CLI::App& command, WorksheetOptions& options) {
  constexpr const char* heading = "Worksheets";
  CLI::Option* variants =
      command
          .add_option("--variants", options.variantCount,
                      "This many numbered sheets, with their keys as PDF and CSV")
          ->check(CLI::Range(1, maxVariantCount).description(""))
          ->type_name("N")
          ->group(heading);
  const auto addDependentOption = [&](CLI::Option* option, const char* typeName) {
    option->type_name(typeName)->needs(variants)->group(heading);
  };
  addDependentOption(command.add_option("--seed", options.seed, "Selects the draws; default: 1")
                         ->check(CLI::Range(0, maxVariantSeed).description("")),
                     "S");
  const auto addRanges = [&options](const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      if (!argument.contains('='))
        throw CLI::ValidationError(
            "--vary",
            std::format("expected NAME=VALUES, such as n=64:1024:x2, got {:.60}", argument));
      std::ranges::move(parseParameterRanges(argument),
                        std::back_inserter(options.ranges.parameters));
    }
  };
  addDependentOption(command
                         .add_option_function<std::vector<std::string>>(
                             "--vary", addRanges, "Draw a size, or threads, from these values")
                         ->allow_extra_args(false),
                     "NAME=VALUES");
  addDependentOption(command
                         .add_option("--vary-machines", options.ranges.machines,
                                     "Draw the machine from these presets")
                         ->delimiter(',')
                         ->allow_extra_args(false),
                     "ID,ID");
}

void completeWorksheetOptions(const CLI::App& command, PlotOptions& plotOptions) {
  if (command.count("--variants") == 0) return;
  if (command.count("--questions") + command.count("--answers") == 0)
    throw CLI::ValidationError("--variants", "it requires --questions or --answers");
  if (command.count("--size") == 0)
    plotOptions.page = [](const ViewSettings& view) {
      return ui::makePage(ui::PageFormat::A4, view);
    };
  if (!plotOptions.page({}).isPaper)
    throw CLI::ValidationError("--variants", "it requires --size a4 or --size letter");
}

bool plotWorksheet(Document document, ui::HandoutKind handout, const WorksheetOptions& options,
                   const ui::ExportPage& page, const std::string& output) {
  const bool isKey = handout == ui::HandoutKind::Answers;
  const bool isCsv = hasExtension(output, ".csv");
  if ((!isKey && handout != ui::HandoutKind::Questions) || (!page.isPaper && !isCsv)) return false;
  for (LessonStep& step : document.steps)
    if (step.questionType == QuestionType::None) step.scene.kernels.clear();
  const TaskContext context = makeTerminalTaskContext("Printing the worksheet");
  const ScopedLocale scope(document.locale);
  const ui::PrintedWorksheet worksheet = ui::layOutWorksheet(
      ui::prepareSteps(std::move(document), ui::AnalysisEffort::Final, {context.stopToken}),
      options, page, {context.stopToken});
  const auto files = ui::writeWorksheet(
      worksheet, isKey ? ui::WorksheetPart::Keys : ui::WorksheetPart::Sheets, output, context);
  for (const std::string& note : formatMessages(worksheet.notes)) std::println(stderr, "{}", note);
  for (const auto& file : files) std::println(stderr, "Wrote {}", file.string());
  return true;
}

} // namespace rafter::cli
