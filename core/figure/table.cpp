#include "core/figure/table.h"

#include "core/base/locale.h"
#include "core/figure/figure.h"

#include <format>

namespace rafter::figure {
namespace {

struct PlottedRow {
  std::string_view kind;
  std::string name;
  std::optional<MemoryLevel> level;
  std::optional<double> intensity;
  std::optional<double> gflops;
  std::optional<double> gbs;
  std::optional<double> seconds;
  std::string note;
};

struct PlottedTable {
  std::vector<PlottedRow> lines;
  std::vector<PlottedRow> points;
};

std::string_view getLineKindName(const RooflineLine& line) {
  if (line.isOwnRoof) return "roof";
  if (line.lineStyle == LineStyle::Ceiling) return "ceiling";
  return line.lineStyle == LineStyle::Reference ? "reference" : "other roof";
}

std::string_view getMarkerKindName(Marker::Kind kind) {
  switch (kind) {
  case Marker::Kind::Bound:
  case Marker::Kind::SeriesBound:
  case Marker::Kind::OnOverlay: return "bound";
  case Marker::Kind::Arithmetic: return "arithmetic";
  case Marker::Kind::Level: return "level";
  case Marker::Kind::SeriesMeasured:
  case Marker::Kind::Measured: return "measured";
  case Marker::Kind::Expected: return "expected";
  case Marker::Kind::Imported: return "point";
  case Marker::Kind::Guess: return "guess";
  }
  return {};
}

PlottedRow makePlottedRow(const RooflineLine& line, const DisplayUnits& units) {
  // A link's roof is drawn like that of DRAM, but belongs to no memory level.
  if (line.key.starts_with("link ")) return {.kind = "link", .name = line.name, .gbs = line.value};
  PlottedRow row{.kind = getLineKindName(line), .name = line.name, .level = line.level};
  if (line.level)
    row.gbs = line.value;
  else if (units.iterations)
    row.note = units.formatRate(line.value);
  else
    row.gflops = line.value;
  if (line.precision) row.note = formatComputeMode({*line.precision, line.unit});
  return row;
}

PlottedRow makePlottedRow(const Marker& marker, const DisplayUnits& units) {
  PlottedRow row{.kind = getMarkerKindName(marker.kind),
                 .name = marker.name,
                 .level = marker.level,
                 .intensity = marker.position.x,
                 .gflops = marker.position.y,
                 .seconds = marker.seconds,
                 .note = marker.note};
  if (marker.kind == Marker::Kind::Level && marker.key.ends_with(" link")) {
    row.kind = "at link";
    row.level.reset();
  }
  if (marker.position.x == infiniteValue) row.intensity.reset();
  if (marker.position.x == 0) row.gbs = std::exchange(row.gflops, 0);
  if (units.iterations) {
    row.note = std::format("{} at {} {}", units.formatRate(marker.position.y),
                           units.formatIntensityValue(marker.position.x), units.intensityUnit());
    row.intensity = row.gflops = std::nullopt;
  }
  if (marker.isSeriesPoint() && marker.kernel == 0)
    row.kind = getMarkerKindName(Marker::Kind::Imported);
  if (!marker.seriesValue.empty())
    row.note =
        row.note.empty() ? marker.seriesValue : std::format("{}; {}", marker.seriesValue, row.note);
  return row;
}

PlottedTable buildPlottedTable(Scene scene, const Results& results) {
  scene.view.perCycle = scene.view.bytesPerFlop = scene.view.countIterations = false;
  const Figure figure = buildFigure(scene, results);
  PlottedTable table;
  for (const RooflineLine& line : figure.lines)
    table.lines.push_back(makePlottedRow(line, figure.units));
  for (const bool bounds : {true, false})
    for (const Marker& marker : figure.markers)
      if ((marker.kind == Marker::Kind::Bound) == bounds && !marker.isSeriesPoint())
        table.points.push_back(makePlottedRow(marker, figure.units));
  for (const SeriesLine& line : figure.seriesLines)
    for (const Marker& point : line.points)
      table.points.push_back(makePlottedRow(point, figure.units));
  for (const ScatterSeries& scatter : figure.scatterSeries)
    for (const ImportedPoint& point : *scatter.set.points)
      table.points.push_back(
          {"point", point.name, point.level, point.intensity, point.gflops, {}, point.seconds});
  return table;
}

} // namespace

std::string escapeCsvField(std::string text) {
  if (text.find_first_of("=+-@'\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos && !text.starts_with(' ') &&
      !text.ends_with(' '))
    return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string formatCsvNumber(std::optional<double> value) {
  return value ? std::format("{:.15g}", *value) : "";
}

Json exportPlottedJson(const Scene& scene, const Results& results) {
  const ScopedLocale english(englishLocaleId);
  const PlottedTable table = buildPlottedTable(scene, results);
  Json json{{"machine", scene.machine.name}, {"roofs", Json::array()}, {"points", Json::array()}};
  for (const PlottedRow& row : table.lines) {
    Json& roof = json["roofs"].emplace_back(Json{{"name", row.name}, {"kind", row.kind}});
    roof[row.gbs ? "gbs" : "gflops"] = row.gbs ? row.gbs : row.gflops;
    if (row.level) roof["level"] = getEnumName(*row.level).id;
    if (!row.note.empty()) roof["note"] = row.note;
  }
  for (const PlottedRow& row : table.points) {
    Json& point = json["points"].emplace_back(
        Json{{"name", row.name},
             {"kind", row.kind},
             {"level", row.level ? Json(getEnumName(*row.level).id) : Json()},
             {"intensity", row.intensity},
             {"gflops", row.gflops},
             {"seconds", row.seconds}});
    if (row.gbs) point["gbs"] = row.gbs;
    if (!row.note.empty()) point["note"] = row.note;
  }
  return json;
}

std::string exportPlottedCsv(const Scene& scene, const Results& results) {
  const ScopedLocale english(englishLocaleId);
  const PlottedTable table = buildPlottedTable(scene, results);
  std::string text = "kind,name,level,intensity (flop/byte),GFLOP/s,GB/s,seconds,note\n";
  for (const auto* rows : {&table.lines, &table.points})
    for (const PlottedRow& row : *rows)
      text +=
          std::format("{},{},{},{},{},{},{},{}\n", row.kind, escapeCsvField(row.name),
                      row.level ? getEnumName(*row.level).id : "", formatCsvNumber(row.intensity),
                      formatCsvNumber(row.gflops), formatCsvNumber(row.gbs),
                      formatCsvNumber(row.seconds), escapeCsvField(row.note));
  return text;
}

} // namespace rafter::figure
