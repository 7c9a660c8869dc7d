#include "app/rafter/column_options.h"
#include "app/rafter/plot_options.h"
#include "app/rafter/web_options.h"
#include "app/rafter/worksheet_options.h"
#include "core/base/join.h"
#include "core/base/locale.h"
#include "core/base/number_format.h"
#include "core/base/output_file.h"
#include "core/figure/series/series_table.h"
#include "core/figure/table.h"
#include "core/lesson/library.h"
#include "core/lesson/translated_document.h"
#include "core/workspace/any_file.h"
#include "core/workspace/evaluate.h"
#include "core/workspace/machines.h"
#include "ui/details/details.h"
#include "ui/lesson/handouts.h"
#include "ui/lesson/web/web_page.h"

#include <format>
#include <print>

namespace rafter::cli {
namespace {

struct PlotArguments {
  SharedOptions shared;
  PlotOptions plotOptions;
  ColumnOptions columns;
  std::vector<std::string> files;
  std::string output;
  std::vector<std::string> overlays;
  std::vector<std::string> gallery;
  std::string detail;
  std::string lesson;
  std::string textbookFigure;
  std::optional<std::size_t> step;
  WorksheetOptions worksheet;
  std::optional<ui::HandoutKind> handout;
  std::optional<ui::StepRange> stepRange;
  ui::WebPageOptions webPage;
};

struct PlotInput {
  std::optional<Document> document;
  ImportResult otherImports;
};

// `kind` names the elements of `documents` in the error.
Document getBuiltInDocument(const std::vector<Lesson>& documents, const std::string& id,
                            std::string_view kind) {
  std::vector<std::string> ids;
  for (const Lesson& builtIn : documents) {
    if (builtIn.id == id) return builtIn.document;
    ids.push_back(builtIn.id);
  }
  throw InputError(std::format("there is no {} {}", kind, id),
                   std::format("The {}s are {}.", kind, join(ids, ", ")));
}

std::string selectFigureLocale(const PlotInput& input) {
  return input.document ? input.document->locale : getLocaleOption();
}

PlotInput readPlotInput(const PlotArguments& request) {
  const ColumnChoices choices = parseColumnChoices(request.columns);
  PlotInput input;
  if (!request.textbookFigure.empty())
    input.document = getBuiltInDocument(getTextbookFigures(), request.textbookFigure, "figure");
  if (!request.lesson.empty())
    input.document =
        ui::applyCachedHostMachine(getBuiltInDocument(getLessons(), request.lesson, "lesson"));
  for (const std::string& file : request.files) {
    if (std::error_code ignored; std::filesystem::equivalent(file, request.output, ignored))
      throw InputError(
          Diagnostic{"the output file is also an input file", "Give -o another path.", file});
    ImportResult imported = importAnyFile(file, choices);
    reportDiagnostics(imported.warnings);
    if (imported.document && input.document)
      throw InputError(Diagnostic{"a figure can show only one document",
                                  "Plot each document separately.", file});
    if (imported.document) input.document = std::move(imported.document);
    std::ranges::move(imported.machines, std::back_inserter(input.otherImports.machines));
    std::ranges::move(imported.kernels, std::back_inserter(input.otherImports.kernels));
    std::ranges::move(imported.pointSets, std::back_inserter(input.otherImports.pointSets));
  }
  // JSON and CSV are the same in every locale.
  const bool drawsFigure =
      request.output.empty() ? !request.shared.json : !hasExtension(request.output, ".csv");
  if (drawsFigure && input.document && !getLocaleOption().empty())
    setDocumentLocale(*input.document, getLocaleOption());
  for (const std::string& id : request.gallery) {
    const ScopedLocale scope(drawsFigure ? selectFigureLocale(input) : "");
    std::optional<Kernel> kernel = makeGalleryKernel(id);
    if (!kernel)
      throw InputError("the gallery has no kernel " + id, "Try five_point, triad or matmul_naive.");
    input.otherImports.kernels.push_back(std::move(*kernel));
  }
  return input;
}

// -m comes first, then a document's own machine, then the first machine file, then this computer.
// The other machine files are overlaid.
void completeScene(Scene& scene, bool hasMachine, ImportResult otherImports,
                   const PlotArguments& request) {
  const SharedOptions& shared = request.shared;
  if (!shared.machine.empty() || (!hasMachine && otherImports.machines.empty())) {
    scene.setMachine(selectMachine(shared));
  } else if (!hasMachine) {
    scene.setMachine(std::move(otherImports.machines.front()));
    otherImports.machines.erase(otherImports.machines.begin());
  }
  if (shared.threads > scene.machine.cores)
    throw InputError(std::format("--threads {}: {} has only {}", *shared.threads,
                                 scene.machine.name,
                                 formatCountWithNoun(scene.machine.cores, "core")));
  if (shared.threads) scene.threads = shared.threads;
  std::ranges::move(otherImports.machines, std::back_inserter(scene.overlays));
  for (const std::string& overlay : request.overlays)
    scene.overlays.push_back(resolveMachine(overlay));
  otherImports.machines.clear();
  addToScene(scene, std::move(otherImports));

  for (Kernel& kernel : scene.kernels) applyOptions(shared, kernel);
  applyViewEdits(request.plotOptions, scene);
}

Scene selectScene(const PlotArguments& request, const std::optional<Document>& document) {
  if (!request.step) return document ? document->scene : Scene{};
  const std::size_t steps = document ? document->steps.size() : 0;
  if (*request.step > steps)
    throw InputError(std::format("--step {}: there are {} steps", *request.step, steps));
  return document->steps[*request.step - 1].scene;
}

Results computePlotResults(const Scene& scene) {
  Parser parser;
  Results results = evaluateScene(scene, parser, makeTerminalTaskContext("Simulating the caches"));
  for (const Kernel& kernel : scene.kernels) {
    std::vector<Diagnostic> messages = results.at(kernel.id).diagnostics;
    for (Diagnostic& message : messages)
      if (message.file.empty()) message.file = kernel.name;
    if (kernel.visible) reportDiagnostics(messages);
  }
  return results;
}

ui::Drawing selectDrawing(const PlotArguments& request, const Scene& scene,
                          const Results& results) {
  for (const ui::DetailViewDescriptor& view : ui::getDetailViews())
    if (getEnumName(view.detail).optionValue == request.detail)
      return view.makeDrawing(scene, redactKernelResult(results, scene.view.concealedKernelId));
  return ui::makeRooflineDrawing(scene, results);
}

void plotHandout(PlotArguments request) {
  if (request.output.empty()) request.output = "handout.pdf";
  if (hasExtension(request.output, ".csv") && request.handout != ui::HandoutKind::Answers)
    throw CLI::ValidationError(
        "-o", std::format("a handout is written as .svg, .pdf or .png, not as {}", request.output));
  PlotInput input = readPlotInput(request);
  if (!input.document) throw CLI::RequiredError("A document or --lesson");
  Document& document = *input.document;
  completeScene(document.scene, true, input.otherImports, request);
  for (LessonStep& step : document.steps)
    completeScene(step.scene, true, input.otherImports, request);
  request.worksheet.range = request.stepRange.value_or(ui::StepRange{});
  if (plotWorksheet(document, *request.handout, request.worksheet,
                    makePlotPage(request.plotOptions, document.scene.view), request.output))
    return;
  for (const auto& file : ui::writeHandout(document, *request.handout, request.output,
                                           makePlotPage(request.plotOptions, document.scene.view),
                                           request.stepRange.value_or(ui::StepRange{})))
    std::println(stderr, "Wrote {}", file.string());
}

void plotWebPage(PlotArguments request) {
  PlotInput input = readPlotInput(request);
  Document document = input.document.value_or(Document{.locale = getLocaleOption()});
  const auto complete = [&](Scene& scene) {
    completeScene(scene, input.document.has_value(), input.otherImports, request);
    for (const ui::DetailViewDescriptor& view : ui::getDetailViews())
      if (getEnumName(view.detail).optionValue == request.detail) scene.view.detail = view.detail;
  };
  complete(document.scene);
  for (LessonStep& step : document.steps) complete(step.scene);
  if (request.stepRange) request.webPage.range = *request.stepRange;
  if (request.step) request.webPage.range = {*request.step, request.step};
  ui::writeWebPage(request.output, document, request.webPage,
                   makePlotPage(request.plotOptions, document.scene.view).style,
                   makeTerminalTaskContext("Computing the web page"));
  std::println(stderr, "Wrote {}", request.output);
}

void runPlotCommand(PlotArguments request) {
  if (hasExtension(request.output, ".html")) return plotWebPage(std::move(request));
  if (request.handout) return plotHandout(std::move(request));
  if (request.stepRange)
    throw CLI::ValidationError("--range",
                               "it requires --steps, --figures, --questions or --answers");
  if (request.output.empty() && !request.shared.json) request.output = "roofline.svg";
  const bool isSeriesView = request.detail == getEnumName(DetailViewKind::Series).optionValue;
  if (hasExtension(request.output, ".csv") && !request.detail.empty() && !isSeriesView)
    throw CLI::ValidationError(
        "--view",
        std::format("a detail view is written as .svg, .pdf or .png, not as {}", request.output));
  PlotInput input = readPlotInput(request);
  Scene scene = selectScene(request, input.document);
  completeScene(scene, input.document.has_value(), std::move(input.otherImports), request);
  const Results results = computePlotResults(scene);

  if (hasExtension(request.output, ".csv")) {
    writeOutputFile(request.output, OutputKind::ChartCsv,
                    isSeriesView ? figure::exportSeriesCsv(scene, results)
                                 : figure::exportPlottedCsv(scene, results));
  } else if (!request.output.empty()) {
    const ScopedLocale scope(selectFigureLocale(input));
    ui::writeFigures(request.output, {selectDrawing(request, scene, results)},
                     makePlotPage(request.plotOptions, scene.view));
  }
  if (!request.output.empty()) std::println(stderr, "Wrote {}", request.output);
  if (request.shared.json)
    std::println("{}", serializeJson(figure::exportPlottedJson(scene, results)));
}

std::string checkOutputName(const std::string& name) {
  const QString extension =
      QString::fromStdString(std::filesystem::path(name).extension().string());
  const bool known =
      QStringList{".svg", ".pdf", ".png", ".csv", ".html"}.contains(extension, Qt::CaseInsensitive);
  return known ? "" : "end the name with .svg, .pdf, .png, .csv or .html";
}

ui::StepRange parseStepRange(const std::string& argument) {
  const QStringList limits = QString::fromStdString(argument).split('-');
  const ui::StepRange range{limits.front().toUInt(), limits.back().toUInt()};
  if (limits.size() > 2 || range.first < 1 || range.last < range.first)
    throw CLI::ValidationError(
        "--range", std::format("expected step numbers such as 2-5 or 3, got {}", argument));
  return range;
}

void addHandoutOptions(CLI::App& command, PlotArguments& request) {
  command.add_option("--lesson", request.lesson, "One of Rafter's lessons, as the document")
      ->type_name("ID");
  command.add_option("--textbook", request.textbookFigure, "A textbook figure, as the document")
      ->type_name("ID")
      ->excludes("--lesson");
  std::vector<CLI::Option*> exclusiveOptions{
      command.get_option("--step"), command.get_option("--view"), command.get_option("--json")};
  const auto addHandoutFlag = [&](const char* name, ui::HandoutKind handout, const char* help) {
    CLI::Option* flag =
        command.add_flag_callback(name, [&request, handout] { request.handout = handout; }, help);
    for (CLI::Option* exclusiveOption : exclusiveOptions) flag->excludes(exclusiveOption);
    exclusiveOptions.push_back(flag);
  };
  addHandoutFlag("--steps", ui::HandoutKind::Steps,
                 "Every step: pages of a PDF, or numbered files");
  addHandoutFlag("--figures", ui::HandoutKind::Figures,
                 "The steps as bare figures on shared axes, for other slide programs");
  addHandoutFlag("--questions", ui::HandoutKind::Questions, "The question sheet");
  addHandoutFlag("--answers", ui::HandoutKind::Answers, "Its answer key");
  command
      .add_option_function<std::string>(
          "--range",
          [&request](const std::string& argument) { request.stepRange = parseStepRange(argument); },
          "Only these steps, on the axes of all")
      ->type_name("FIRST-LAST");
}

} // namespace

Subcommand addPlotCommand(CLI::App& app) {
  auto request = std::make_shared<PlotArguments>();
  CLI::App* command = app.add_subcommand("plot", "Draw a figure, or write its numbers");
  command->add_option("FILE", request->files, "A document, kernels, machines or points");
  command
      ->add_option("-o,--output", request->output,
                   ".svg, .pdf, .png, .csv or .html; default: roofline.svg")
      ->check(checkOutputName)
      ->type_name("OUT");
  addSharedOptions(*command, request->shared);
  command->add_option("--overlay", request->overlays, "Another machine's roofs")
      ->allow_extra_args(false)
      ->type_name("ID|FILE");
  command->add_option("--gallery", request->gallery, "A kernel of the gallery")
      ->allow_extra_args(false)
      ->type_name("ID");
  std::vector<std::string> views;
  for (const ui::DetailViewDescriptor& view : ui::getDetailViews())
    views.emplace_back(getEnumName(view.detail).optionValue);
  command->add_option("--view", request->detail, "A detail view instead of the roofline")
      ->check(CLI::IsMember(views))
      ->type_name("");
  command->add_option("--step", request->step, "One step of the document")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
  addHandoutOptions(*command, *request);
  addWorksheetOptions(*command, request->worksheet);
  addColumnOptions(*command, request->columns);
  addPlotOptions(*command, request->plotOptions);
  addWebPageOptions(*command, request->webPage);
  return {command, [command, request] {
            completeWorksheetOptions(*command, request->plotOptions);
            checkWebPageOptions(*command, request->output);
            runPlotCommand(*request);
          }};
}

} // namespace rafter::cli
