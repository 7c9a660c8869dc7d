#include "app/rafter/sweep_output.h"

#include "core/base/join.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/base/output_file.h"
#include "core/figure/series/series_plot.h"
#include "core/figure/series/series_table.h"
#include "core/figure/table.h"
#include "core/formats/document_file.h"
#include "ui/series/series_view.h"

#include <array>
#include <filesystem>
#include <format>
#include <iterator>
#include <map>
#include <print>

namespace rafter::cli {
namespace {

OutputKind getSweepOutputKind(const std::filesystem::path& path) {
  static const std::map<QString, OutputKind> kindByExtension{{".svg", OutputKind::Svg},
                                                             {".pdf", OutputKind::Pdf},
                                                             {".png", OutputKind::Png},
                                                             {".csv", OutputKind::ChartCsv},
                                                             {".rafter", OutputKind::Document}};
  const auto kind =
      kindByExtension.find(QString::fromStdString(path.extension().string()).toLower());
  if (kind != kindByExtension.end()) return kind->second;
  throw CLI::ValidationError(
      "-o", std::format("expected a name that ends with .svg, .pdf, .png, .csv or .rafter, got {}",
                        path.string()));
}

// An SVG or PNG file has one page, so the second figure goes to NAME-series.svg.
std::vector<std::filesystem::path> listSweepFiles(const std::filesystem::path& path,
                                                  SweepFigures figures) {
  const OutputKind kind = getSweepOutputKind(path);
  if (figures != SweepFigures::Both || (kind != OutputKind::Svg && kind != OutputKind::Png))
    return {path};
  return {path, path.parent_path() /
                    std::format("{}-series{}", path.stem().string(), path.extension().string())};
}

void writeSweepFigures(const std::vector<std::filesystem::path>& files, const SweepOutput& output,
                       const Scene& scene, const Results& results) {
  std::vector<ui::Drawing> drawings;
  if (output.figures != SweepFigures::Series)
    drawings.push_back(ui::makeRooflineDrawing(scene, results));
  if (output.figures != SweepFigures::Roofline)
    drawings.push_back(ui::makeSeriesDrawing(scene, results));
  const ui::ExportPage page = makePlotPage(output.plotOptions, scene.view);
  for (std::size_t index = 0; index < files.size(); ++index)
    ui::writeFigures(files[index], files.size() == 1 ? drawings : std::vector{drawings[index]},
                     page);
}

std::string formatSeriesTable(const figure::PlottedSeries& series,
                              const figure::DisplayUnits& units) {
  const bool hasRates = figure::canShowInUnits(series, units);
  const auto formatRateCell = [&](double rate) {
    return rate > 0 && hasRates ? units.formatRateValue(rate) : "-";
  };
  std::string text = figure::formatSeriesLabel(series) + '\n';
  const auto addRow = [&text](const std::array<std::string, 8>& cells) {
    std::format_to(std::back_inserter(text),
                   "  {:>11} {:>5} {:>5} {:>10} {:>10} {:>10} {:>9} {:>6}", cells[0], cells[1],
                   cells[2], cells[3], cells[4], cells[5], cells[6], cells[7]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  const bool isBound = series.isBound();
  addRow({series.parameter, translateMessage("terminal.column-cores"),
          translateMessage("terminal.column-level"), translateMessage("terminal.column-intensity"),
          translateMessage("terminal.column-bound"),
          translateMessage(isBound ? "terminal.column-time" : "terminal.column-measured"),
          isBound ? "" : translateMessage("terminal.column-time"),
          isBound ? "" : translateMessage("terminal.column-spread")});
  std::map<std::string, std::vector<std::string>> valuesByNote;
  for (const figure::PlottedPoint& point : series.points) {
    const SeriesPoint& source = *point.source;
    const std::string value = std::to_string(source.value);
    if (!source.error.empty()) {
      addRow({value, "", "", translateMessage("terminal.failed")});
      continue;
    }
    const double work = units.iterations ? source.iterations : source.flops;
    const std::string time = point.seconds ? formatSeconds(*point.seconds) : "-";
    addRow({value, std::to_string(source.threads), getLevelName(point.level),
            point.intensity > 0 ? units.formatIntensityValue(point.intensity) : "-",
            formatRateCell(source.boundSeconds ? work / *source.boundSeconds / 1e9 : 0),
            isBound ? time : formatRateCell(point.rate), isBound ? "" : time,
            isBound ? "" : formatPercent(source.spread)});
    for (const std::string& note : formatMessages(source.notes))
      valuesByNote[note].push_back(value);
  }
  const KernelSeries& stored = *series.kernel->series;
  for (const auto& [name, value] : stored.fixedSizes)
    text += std::format(
        "  {}\n", translateMessage("terminal.fixed-size", {{"name", name}, {"value", value}}));
  for (const CacheBoundary& boundary : stored.boundaries)
    text += std::format("  {}\n", translateMessage("terminal.cache-boundary",
                                                   {{"level", getLevelName(boundary.cache)},
                                                    {"name", series.parameter},
                                                    {"value", boundary.value}}));
  for (const auto& [note, values] : valuesByNote)
    text += std::format(
        "  {}\n",
        translateMessage("terminal.point-note",
                         {{"name", series.parameter}, {"values", values}, {"note", note}}));
  return text;
}

} // namespace

void checkSweepOutput(const SweepOutput& output) {
  makePlotPage(output.plotOptions, {}); // checks the font
  for (const std::string& name : output.files)
    for (const std::filesystem::path& file : listSweepFiles(name, output.figures)) {
      std::error_code ignored;
      if (file.has_parent_path() && !std::filesystem::is_directory(file.parent_path(), ignored))
        throw InputError(Diagnostic{"the output directory does not exist",
                                    "Create it, or give -o another path.", file.string()});
      checkOutputFile(file, getSweepOutputKind(file));
    }
}

void writeSweepOutput(const SweepOutput& output, const Scene& scene, const Results& results) {
  for (const std::string& name : output.files) {
    const std::vector<std::filesystem::path> files = listSweepFiles(name, output.figures);
    const OutputKind kind = getSweepOutputKind(name);
    if (kind == OutputKind::Document)
      saveDocument({.scene = scene, .locale = getLocaleOption()}, name);
    else if (kind != OutputKind::ChartCsv)
      writeSweepFigures(files, output, scene, results);
    else
      writeOutputFile(name, kind,
                      output.figures == SweepFigures::Roofline
                          ? figure::exportPlottedCsv(scene, results)
                          : figure::exportSeriesCsv(scene, results));
    for (const std::filesystem::path& file : files) std::println(stderr, "Wrote {}", file.string());
  }
}

std::string formatSeriesTables(const Scene& scene, const Results& results) {
  const figure::DisplayUnits units = figure::selectUnits(scene, results);
  std::string text =
      std::format("{}\n{}\n", translateText(scene.machine.name),
                  translateMessage("terminal.series-units", {{"intensity", units.intensityUnit()},
                                                             {"rate", units.rateUnit()}}));
  for (const figure::PlottedSeries& series :
       figure::selectSharedSeries(scene, results, units).series)
    text.append("\n").append(formatSeriesTable(series, units));
  return text;
}

} // namespace rafter::cli
