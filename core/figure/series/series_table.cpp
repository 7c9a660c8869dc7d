#include "core/figure/series/series_table.h"

#include "core/base/diagnostic.h"
#include "core/base/join.h"
#include "core/base/locale.h"
#include "core/base/message.h"
#include "core/figure/series/series_plot.h"
#include "core/figure/table.h"

#include <format>

namespace rafter::figure {
namespace {

std::string formatPositiveCell(double value) {
  return value > 0 ? formatCsvNumber(value) : "";
}

// A number that is 0 is unknown, and its cell is empty.
std::string formatSeriesRow(const PlottedSeries& series, const PlottedPoint& point,
                            std::optional<double> clockGhz) {
  const SeriesPoint source = point.source != nullptr ? *point.source : SeriesPoint{.threads = 0};
  const std::string name = escapeCsvField(series.name);
  if (!source.error.empty())
    return std::format("failed,{},,{},,,,,,,,,{}\n", name, formatCsvNumber(point.value),
                       escapeCsvField(source.error));
  std::vector<std::string> notes = formatMessages(source.notes);
  if (series.validity != SeriesValidity::Current)
    notes.insert(notes.begin(), describeValidity(series.validity));
  const char* kind = series.isBound() ? "bound" : "measured";
  const std::vector<std::string> cells{
      series.kernel == nullptr ? "point" : kind,
      name,
      getEnumName(point.level).id,
      formatCsvNumber(point.value),
      formatPositiveCell(source.threads),
      formatPositiveCell(point.intensity),
      formatPositiveCell(point.rate),
      formatPositiveCell(clockGhz ? point.rate / *clockGhz : 0),
      formatPositiveCell(point.seconds ? source.iterations / *point.seconds : 0),
      formatPositiveCell(source.boundSeconds ? source.flops / *source.boundSeconds / 1e9 : 0),
      formatCsvNumber(point.seconds),
      source.seconds ? formatCsvNumber(source.spread) : "",
      escapeCsvField(join(notes, " "))};
  return join(cells, ",") + '\n';
}

} // namespace

std::string exportSeriesCsv(const Scene& scene, const Results& results) {
  const std::string& errorLocaleId = getLocaleId();
  const ScopedLocale english(englishLocaleId);
  const SharedSeries shared = selectSharedSeries(scene, results, {});
  if (shared.series.empty()) {
    const ScopedLocale scope(errorLocaleId);
    throw InputError(translateMessage("series.nothing-to-export"),
                     translateMessage("series.nothing-to-export-hint"));
  }
  std::string text = std::format("kind,name,level,{},cores,intensity (flop/byte),GFLOP/s,"
                                 "flop/cycle,iterations/s,bound GFLOP/s,seconds,spread,note\n",
                                 escapeCsvField(shared.parameter));
  for (const PlottedSeries& series : shared.series)
    for (const PlottedPoint& point : series.points)
      text += formatSeriesRow(series, point,
                              series.hasSceneClock ? scene.machine.clockGhz : std::nullopt);
  return text;
}

} // namespace rafter::figure
