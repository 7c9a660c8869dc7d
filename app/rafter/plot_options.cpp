#include "app/rafter/plot_options.h"

#include "core/base/number_format.h"
#include "core/figure/axes.h"
#include "core/figure/units.h"

#include <format>

namespace rafter::cli {
namespace {

class ViewOptionRegistrar {
public:
  ViewOptionRegistrar(CLI::App& command, PlotOptions& options)
      : command_(command), options_(options) {}

  template <typename Value>
  CLI::Option* addValueOption(const std::string& name, Value ViewSettings::* member,
                              const std::string& help) {
    const auto onValue = [&viewEdits = options_.viewEdits, member](const Value& argument) {
      viewEdits.emplace_back([member, argument](ViewSettings& view) { view.*member = argument; });
    };
    return command_.add_option_function<Value>(name, onValue, help)->group(heading);
  }

  void addFlagOption(const std::string& name, bool ViewSettings::* member, bool flagValue,
                     const std::string& help) {
    const auto onValue = [&viewEdits = options_.viewEdits, member, flagValue] {
      viewEdits.emplace_back([member, flagValue](ViewSettings& view) { view.*member = flagValue; });
    };
    command_.add_flag_callback(name, onValue, help)->group(heading);
  }

  template <typename Value>
  void addChoiceOption(const std::string& name, Value ViewSettings::* member, const auto& values,
                       const std::string& help) {
    std::map<std::string, Value> choices;
    for (const auto enumerator : values) choices[getEnumName(enumerator).optionValue] = enumerator;
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& entry : choices) words.push_back(entry.first);
    const auto onValue = [&viewEdits = options_.viewEdits, member,
                          choices](const std::string& word) {
      viewEdits.emplace_back(
          [member, argument = choices.at(word)](ViewSettings& view) { view.*member = argument; });
    };
    command_.add_option_function<std::string>(name, onValue, help)
        ->check(CLI::IsMember(words))
        ->type_name("")
        ->group(heading);
  }

  void addTextOption(const std::string& name, const std::string& type, const std::string& help,
                     void (*onValue)(const std::string&, PlotOptions&)) {
    command_
        .add_option_function<std::string>(
            name,
            [onValue, &options = options_](const std::string& argument) {
              onValue(argument, options);
            },
            help)
        ->type_name(type)
        ->group(heading);
  }

  static constexpr const char* heading = "The figure";

private:
  CLI::App& command_;
  PlotOptions& options_;
};

void parsePageSize(const std::string& argument, PlotOptions& options) {
  for (const ui::PageFormat format : enumValues<ui::PageFormat>) {
    if (QString::fromStdString(argument).toLower().toStdString() != getEnumName(format).optionValue)
      continue;
    options.page = [format](const ViewSettings& view) { return ui::makePage(format, view); };
    return;
  }
  const QStringList sides = QString::fromStdString(argument).split('x');
  const QSize pixels = sides.size() == 2 ? QSize(sides[0].toInt(), sides[1].toInt()) : QSize();
  if (std::min(pixels.width(), pixels.height()) < 100 ||
      std::max(pixels.width(), pixels.height()) > ui::maxImageSide)
    throw CLI::ValidationError(
        "--size", std::format("expected 16:9, 4:3, column, a4, letter, or pixels such as "
                              "1920x1080, from 100 to {} per side, got {}",
                              ui::maxImageSide, argument));
  options.page = [pixels](const ViewSettings& view) { return ui::makePageForPixels(pixels, view); };
}

void parseAxes(const std::string& argument, PlotOptions& options) {
  std::vector<double> limits;
  for (const QString& part : QString::fromStdString(argument).split(':'))
    limits.push_back(parseNumber(part.toStdString()).value_or(0));
  const AxisRanges axes =
      limits.size() == 4 ? AxisRanges{limits[0], limits[1], limits[2], limits[3]} : AxisRanges{0};
  if (figure::clampAxisRanges(axes) != axes)
    throw CLI::ValidationError("--axes",
                               std::format("expected four numbers above 0, such as 1/16:16:1:32, "
                                           "with each axis spanning a factor of 4 or more, got {}",
                                           argument));
  options.viewEdits.emplace_back([axes](ViewSettings& view) { view.axes = axes; });
}

void parseScale(const std::string& argument, PlotOptions& options) {
  const double scale = parseNumber(argument).value_or(0);
  if (scale < 0.5 || scale > 2.5)
    throw CLI::ValidationError("--scale",
                               std::format("expected a number from 0.5 to 2.5, got {}", argument));
  options.viewEdits.emplace_back([scale](ViewSettings& view) { view.scale = scale; });
}

} // namespace

void applyViewEdits(const PlotOptions& options, Scene& scene) {
  const bool wasPerCycle = scene.view.perCycle;
  for (const auto& change : options.viewEdits) change(scene.view);
  if (scene.view.perCycle && !wasPerCycle && !figure::areClocksKnown(scene))
    throw InputError(
        "--per-cycle requires the clock frequency of every machine shown, and one has none");
}

ui::ExportPage makePlotPage(const PlotOptions& options, const ViewSettings& view) {
  ui::ExportPage page = options.page(view);
  page.transparent = options.transparent;
  page.style.fontFamily = QString::fromStdString(options.fontFamily);
  if (page.style.fontFamily != ui::defaultFontFamily) ui::checkFontFamily(page.style.fontFamily);
  return page;
}

void addPlotOptions(CLI::App& command, PlotOptions& options) {
  ViewOptionRegistrar registrar(command, options);
  registrar.addTextOption("--size", "SIZE",
                          "16:9 (default), 4:3, column, a4, letter, or WIDTHxHEIGHT in pixels",
                          parsePageSize);
  command.add_flag("--transparent", options.transparent, "No background")
      ->group(ViewOptionRegistrar::heading);
  registrar.addChoiceOption("--theme", &ViewSettings::theme, enumValues<Theme>, "Colours");
  registrar.addTextOption("--scale", "X", "Scale of fonts and lines; default: 1", parseScale);
  command
      .add_option("--font", options.fontFamily, "An installed font family; default: DejaVu Sans")
      ->type_name("FAMILY")
      ->group(ViewOptionRegistrar::heading);
  registrar.addValueOption("--title", &ViewSettings::title, "Above the figure");
  registrar.addValueOption("--x-title", &ViewSettings::xTitle, "The horizontal axis's name");
  registrar.addValueOption("--y-title", &ViewSettings::yTitle, "The vertical axis's name");
  registrar.addTextOption("--axes", "L:R:B:T",
                          "Left, right, bottom and top, in flop/byte and GFLOP/s", parseAxes);
  registrar.addFlagOption("--ceilings", &ViewSettings::ceilings, true, "Draw the ceilings");
  registrar.addFlagOption("--cache-roofs", &ViewSettings::cacheRoofs, true,
                          "Draw a roof for each cache");
  registrar.addChoiceOption("--markers", &ViewSettings::markers, enumValues<MarkerMode>,
                            "Which intensities a kernel shows");
  registrar.addChoiceOption("--series", &ViewSettings::seriesMode, enumValues<SeriesMode>,
                            "What the roofline shows of a kernel that has a series");
  registrar.addFlagOption("--expected", &ViewSettings::showsEstimates, true,
                          "Mark the estimated performance");
  registrar.addFlagOption("--no-arithmetic", &ViewSettings::arithmeticMarkers, false,
                          "No hollow markers");
  registrar.addFlagOption("--no-regions", &ViewSettings::regions, false,
                          "No shading under the roof");
  registrar.addChoiceOption("--precision", &ViewSettings::precision, numberFormats,
                            "The main compute roof");
  registrar.addChoiceOption("--unit", &ViewSettings::unit, enumValues<ComputeUnit>,
                            "The unit of that roof");
  registrar.addFlagOption("--all-peaks", &ViewSettings::allPeaks, true,
                          "Draw a roof for each number format and unit");
  registrar.addFlagOption("--per-cycle", &ViewSettings::perCycle, true,
                          "flop/cycle instead of GFLOP/s");
  registrar.addFlagOption("--byte-per-flop", &ViewSettings::bytesPerFlop, true,
                          "byte/flop instead of flop/byte");
  registrar.addFlagOption("--iterations", &ViewSettings::countIterations, true,
                          "Count iterations instead of flops");
  registrar.addFlagOption("--decades", &ViewSettings::decadeTicks, true, "Ticks at powers of ten");
  registrar
      .addValueOption("--sweep-size", &ViewSettings::sweepSize, "The size that the sweep varies")
      ->type_name("NAME");
}

} // namespace rafter::cli
