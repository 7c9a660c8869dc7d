#include "core/document/series_values.h"
#include "core/figure/layout/plot_layout.h"
#include "core/figure/series/series_plot.h"
#include "core/figure/series/series_table.h"
#include "core/figure/table.h"
#include "tests/core/figure/scenes.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::figure;
using namespace rafter::test;

class SeriesTest : public QObject {
  Q_OBJECT
  using Values = std::vector<std::int64_t>;

  // Each point has 2n flops and n DRAM bytes times its position, and runs at `gflops` over it.
  static void addMeasuredSeries(Scene& scene, const std::string& name, double gflops) {
    Kernel& kernel = *scene.findKernel(
        scene.addKernel({.name = name, .definition = KernelSource{.text = "a[i] += 1;"}}));
    KernelSeries series{.parameter = "n",
                        .isMeasured = true,
                        .fixedSizes = {{"m", 10}},
                        .machineKey = "host",
                        .boundaries = {{MemoryLevel::L2, 1500}}};
    recordSeriesInputs(series, kernel);
    for (const int position : {1, 2, 4}) {
      const double size = 1000.0 * position;
      series.points.push_back({.value = std::int64_t{1000} * position,
                               .flops = 2 * size,
                               .iterations = size,
                               .seconds = 2 * size / (gflops / position * 1e9)});
      series.points.back().bytes[MemoryLevel::Dram] = size * position;
    }
    kernel.series = series;
  }

  // The clock is 2.7 GHz.
  static Scene makeSeriesScene() {
    Scene scene{.machine = preset("xeon-e5-2680").value()};
    scene.machine.fingerprint = "host";
    addMeasuredSeries(scene, "slow", 2.7);
    addMeasuredSeries(scene, "fast", 10.8);
    return scene;
  }

  static std::string joinLabelText(const DisplayList& displayList) {
    std::string text = "|";
    for (const TextLabel& label : displayList.labels)
      for (const TextRow& row : label.rows) text.append(row.text).append("|");
    return text;
  }

  static LayoutContext makeSlideContext() {
    return {{0, 0, 960, 540}, 1.15, TextLayouter([](const std::string& text, int size, bool) {
              return 0.6 * size * static_cast<double>(text.size());
            })};
  }

private slots:
  void parsesListsAndRanges() {
    QCOMPARE(parseSeriesValues("64:1024:x2"), (Values{64, 128, 256, 512, 1024}));
    QCOMPARE(parseSeriesValues("100:350:+100"), (Values{100, 200, 300}));
    QCOMPARE(parseSeriesValues("100:400:x1.5"), (Values{100, 150, 225, 338}));
    QCOMPARE(parseSeriesValues("1e3, 2^4 ,1:3,16"), (Values{1, 2, 3, 16, 1000}));
    QCOMPARE(parseSeriesValues("2^62:0x7fffffffffffffff:x2"), (Values{std::int64_t{1} << 62U}));
    QCOMPARE(parseSeriesValues("1:1000").size(), 1000U);
    QCOMPARE(parseSeriesValues(suggestSeriesValues("threads", 12)), (Values{1, 2, 4, 8, 12}));
  }

  void rejectsInvalidValues() {
    for (const auto& [text, expected] : {std::pair{"", "no values"},
                                         {"1,,2", "value is missing"},
                                         {"0:8:x2", "first value 0 is below the minimum of 1"},
                                         {"8:4", "last value 4 is below the first value 8"},
                                         {"1:8:x1", "at least 1.01"},
                                         {"1:8:+0", "step 0 is below"},
                                         {"1:8:2", "must start with + or x"},
                                         {"1:2:+1:4", "4 parts (limit 3)"},
                                         {"abc", "value abc is invalid"},
                                         {"1:1e18", "more than 1000 values"}})
      VERIFY_CONTAINS(captureErrorMessage([&] { parseSeriesValues(text); }), expected);
  }

  void detectsEachChangedInput() {
    using enum SeriesValidity;
    const auto checkAfter = [](const std::function<void(Kernel&, Machine&)>& edit) {
      Scene scene = makeSeriesScene();
      edit(scene.kernels[0], scene.machine);
      return checkSeriesValidity(scene.kernels[0], {}, scene.machine);
    };
    const auto appendCode = [](const char* text) {
      return [text](Kernel& kernel, Machine&) {
        std::get<KernelSource>(kernel.definition).text += text;
      };
    };
    QCOMPARE(checkAfter(appendCode(" // a comment")), Current);
    QCOMPARE(checkAfter(appendCode(" b[i] = 0;")), CodeChanged);
    QCOMPARE(checkAfter([](Kernel& kernel, Machine&) { kernel.sizes = {{"n", 5}, {"m", 10}}; }),
             Current);
    QCOMPARE(checkAfter([](Kernel& kernel, Machine&) { kernel.sizes["m"] = 11; }), SizesChanged);
    QCOMPARE(checkAfter([](Kernel& kernel, Machine&) { kernel.run.flags = {"-O0"}; }),
             SettingsChanged);
    QCOMPARE(checkAfter([](Kernel&, Machine& edited) { edited.isEdited = true; }), RoofsChanged);
    QCOMPARE(checkAfter([](Kernel&, Machine& edited) { edited.fingerprint = "other"; }),
             OtherMachine);

    Scene scene = makeSeriesScene();
    scene.kernels[0].series->headersHash = "old";
    const Results results{{1, {.nest = std::make_shared<const LoopNest>()}}};
    QCOMPARE(checkSeriesValidity(scene.kernels[0], results, scene.machine), CodeChanged);
  }

  void rooflineConnectsPointsAndLabelsEnds() {
    const Figure chart = buildFigure(makeSeriesScene(), {});
    QCOMPARE(chart.seriesLines.size(), 2U);
    const std::vector<Marker>& points = chart.seriesLines[1].points;
    QCOMPARE(points.size(), 3U);
    QCOMPARE(points[2].position.x, 0.5);
    QCOMPARE(points[2].position.y, 2.7);
    LabelPlacementCache placementCache;
    const DisplayList displayList = buildDisplayList(chart, makeSlideContext(), placementCache);
    QCOMPARE(findLayoutError(displayList), "");
    for (const char* label : {"|slow|n = 4000|", "|fast|n = 4000|", "|n = 1000|"})
      VERIFY_CONTAINS(joinLabelText(displayList), label);
  }

  void seriesModeSelectsMarkers() {
    Scene scene = makeSeriesScene();
    Results results;
    results[1].analysis = std::make_shared<const Analysis>(analyze(
        std::get<NumericKernel>(makeKernelAtIntensity("", 1).definition), scene.machine, {}));
    const auto countMarkers = [&](SeriesMode mode, Marker::Kind kind) {
      scene.view.seriesMode = mode;
      return std::ranges::count(buildFigure(scene, results).markers, kind, &Marker::kind);
    };
    QCOMPARE(countMarkers(SeriesMode::Alone, Marker::Kind::Bound), 0);
    QCOMPARE(countMarkers(SeriesMode::WithMarkers, Marker::Kind::Bound), 1);
    QCOMPARE(countMarkers(SeriesMode::WithMarkers, Marker::Kind::SeriesMeasured), 6);
    QCOMPARE(countMarkers(SeriesMode::Hidden, Marker::Kind::SeriesMeasured), 0);
    scene.view.concealedKernelId = 2;
    QCOMPARE(countMarkers(SeriesMode::Alone, Marker::Kind::SeriesMeasured), 3);
  }

  void plotFollowsUnits() {
    Scene scene = makeSeriesScene();
    QCOMPARE(buildSeriesPlot(scene, {})->curves[1].dataPoints[0].y, 10.8);
    scene.view.perCycle = true;
    const Plot plot = buildSeriesPlot(scene, {}).value();
    QCOMPARE(plot.y.title, "Performance (flop/cycle)");
    QCOMPARE(plot.curves[1].dataPoints[0].y, 4.0);
    VERIFY_CONTAINS(plot.caption, "on 1 core · m = 10");
    const DisplayList displayList = buildDisplayList(plot, makeSlideContext());
    QCOMPARE(findLayoutError(displayList), "");
    for (const char* label : {"|slow|", "|fast|", "fits in L2", "peak 8 flop/cycle"})
      VERIFY_CONTAINS(joinLabelText(displayList), label);
    QVERIFY(std::ranges::contains(displayList.hotspots,
                                  "fast · n = 2000 · Performance (flop/cycle): 2", &Hotspot::text));

    scene.view.countIterations = true;
    QCOMPARE(buildSeriesPlot(scene, {})->curves[1].dataPoints[0].y, 2.0);
    scene.machine.fingerprint = "other";
    QVERIFY(buildSeriesPlot(scene, {})->curves.empty());
    VERIFY_CONTAINS(buildSeriesPlot(scene, {})->notes.at(0), "another machine's clock");
  }

  void editedCodeIsMarkedInEveryOutput() {
    Scene scene = makeSeriesScene();
    std::get<KernelSource>(scene.kernels[0].definition).text = "a[i] *= 2;";
    const Marker lastMarker = buildFigure(scene, {}).seriesLines[0].points.back();
    QCOMPARE(lastMarker.heading, "slow (before the code changed)");
    QCOMPARE(lastMarker.color.colorRole, ColorRole::Stale);
    const Plot plot = buildSeriesPlot(scene, {}).value();
    QVERIFY(plot.curves[0].isStale && !plot.curves[1].isStale);
    QCOMPARE(plot.curves[0].name, lastMarker.heading);
    QCOMPARE(plot.breakpoints.at(0).text, "fits in L2 up to 1500 (fast)");
    VERIFY_CONTAINS(exportSeriesCsv(scene, {}), "before the code changed");
    VERIFY_CONTAINS(exportPlottedCsv(scene, {}), "n = 1000; before the code changed");
  }

  void csvHasFailedPointsAndEscapesNames() {
    Scene scene = makeSeriesScene();
    scene.removeKernel(2);
    scene.kernels[0].name = "=a,b";
    scene.kernels[0].series->points = {scene.kernels[0].series->points[0],
                                       {.value = 2000, .error = "it crashed"}};
    QCOMPARE(exportSeriesCsv(scene, {}),
             "kind,name,level,n,cores,intensity (flop/byte),GFLOP/s,flop/cycle,iterations/s,"
             "bound GFLOP/s,seconds,spread,note\n"
             "measured,\"'=a,b\",DRAM,1000,1,2,2.7,1,1350000000,,7.40740740740741e-07,0,\n"
             "failed,\"'=a,b\",,2000,,,,,,,,,it crashed\n");
    QCOMPARE(buildSeriesPlot(scene, {})->notes.at(0), "=a,b: 1 point failed");
  }

  void importedRowsWithOneNameFormSeries() {
    Scene scene = makeTextbookScene();
    scene.pointSets = {makeSurveyPointSet({{"a", MemoryLevel::Dram, 0.5, 2, {}, 200},
                                           {"single", MemoryLevel::Dram, 1, 1, {}, 100},
                                           {"a", MemoryLevel::Dram, 2, 4, {}, 100},
                                           {"levels", MemoryLevel::L2, 1, 3, {}, 100},
                                           {"levels", MemoryLevel::Dram, 4, 3, {}, 100}})};
    QVERIFY(!buildSeriesPlot(scene, {}));
    scene.pointSets[0].parameter = "n";
    const Figure chart = buildFigure(scene, {});
    QCOMPARE(chart.seriesLines.size(), 1U);
    QCOMPARE(chart.seriesLines[0].points.back().seriesValue, "n = 200");
    QCOMPARE(std::ranges::count(chart.markers, Marker::Kind::Imported, &Marker::kind), 3);
    QCOMPARE(exportPlottedJson(scene, {})["points"].size(), 5U);
    QVERIFY(buildSeriesPlot(scene, {})->curves.at(0).dataPoints ==
            (std::vector<DataPoint>{{100, 4}, {200, 2}}));
  }

  void denseSeriesExportsEveryPoint() {
    std::vector<ImportedPoint> rows;
    rows.reserve(500);
    for (int index = 1; index <= 500; ++index)
      rows.push_back({"a", MemoryLevel::Dram, 0.01 * index, 0.1});
    Scene scene = makeTextbookScene();
    scene.pointSets = {makeSurveyPointSet(rows)};
    QVERIFY(buildFigure(scene, {}).markers.size() <= 32);
    QCOMPARE(exportPlottedJson(scene, {})["points"].size(), 500U);
  }
};

RAFTER_TEST(SeriesTest)
#include "series_test.moc"
