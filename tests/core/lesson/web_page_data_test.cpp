#include "core/lesson/grade_intervals.h"
#include "core/lesson/web_sliders.h"
#include "core/machine/presets.h"
#include "core/workspace/evaluate.h"
#include "tests/support/test.h"

#include <algorithm>
#include <cmath>
#include <random>

using namespace rafter;

class WebPageDataTest : public QObject {
  Q_OBJECT

  // Three linear layers on eight cores, with B = 64, 1 and 64. The last is selected.
  static Scene makeLayerScene(std::vector<ParameterValues> sliders) {
    Scene scene{.machine = preset("xeon-e5-2680").value()};
    for (const int batchSize : {64, 1, 64}) {
      Kernel kernel = makeGalleryKernel("linear_layer").value();
      kernel.sizes["B"] = batchSize;
      scene.addKernel(std::move(kernel));
    }
    scene.view.webSliders = std::move(sliders);
    return scene;
  }

  static std::vector<WebSlider> resolveSceneSliders(const Scene& scene) {
    Parser parser;
    return resolveWebSliders(scene, evaluateScene(scene, parser));
  }

  static std::string describeSliderError(const std::vector<ParameterValues>& sliders) {
    try {
      resolveSceneSliders(makeLayerScene(sliders));
    } catch (const InputError& inputError) {
      return inputError.diagnostic().message;
    }
    return {};
  }

private slots:
  void slidersIncludePresentValueAndSetEqualSizes() {
    const Scene scene = makeLayerScene({{"B", "10,100"}, {"missing", "1,2"}, {"threads", "2,64"}});
    const std::vector<WebSlider> sliders = resolveSceneSliders(scene);
    QCOMPARE(sliders.size(), 2U);
    QCOMPARE(sliders[0].values, (std::vector<std::int64_t>{10, 64, 100}));
    QCOMPARE(sliders[0].initialIndex, 1U);
    QCOMPARE(sliders[1].values, (std::vector<std::int64_t>{2, 8}));
    QCOMPARE(countCombinations(sliders), 6U);
    QVERIFY(applyCombination(scene, sliders, 3) == scene);
    const Scene moved = applyCombination(scene, sliders, 4);
    QCOMPARE(moved.threads.value_or(0), 2);
    QCOMPARE(moved.kernels[0].sizes.at("B"), 100);
    QCOMPARE(moved.kernels[1].sizes.at("B"), 1);
    QCOMPARE(moved.kernels[2].sizes.at("B"), 100);
  }

  void rejectsInvalidSliders() {
    QCOMPARE(describeSliderError({{"B", "33:64"}, {"threads", "1:8"}}), "");
    VERIFY_CONTAINS(describeSliderError({{"B", "1:32"}, {"threads", "1:8"}}),
                    "B and threads have 264 combinations (limit 256");
    VERIFY_CONTAINS(describeSliderError({{"B", "8:4"}}), "slider for B is invalid");
    VERIFY_CONTAINS(describeSliderError({{"B", "1"}, {"B", "2"}}), "two sliders for B");
  }

  void intervalsEndAtTolerance() {
    const std::vector<GradeInterval> intervals = listGradeIntervals({.value = 12}, 0.25);
    QCOMPARE(intervals.size(), 3U);
    QCOMPARE(intervals[0].grade.message.id, "grade.too-low");
    QCOMPARE(intervals[1].minValue, 9.6);
    QCOMPARE(intervals[1].grade.kind, Grade::Kind::Correct);
    QCOMPARE(intervals[2].minValue, 15.0);
  }

  void intervalsAgreeWithGradeValue() {
    std::mt19937 generator(23);
    const auto drawValue = [&](double step) {
      return step * std::uniform_int_distribution(-8, 40)(generator);
    };
    for (int trial = 0; trial < 100; ++trial) {
      AnswerField field{.value = trial == 0 ? 0 : drawValue(0.5)};
      for (const char* id : {"first", "second", "first", "third"})
        field.mistakes.push_back({drawValue(0.5), Message{id}});
      const double tolerance = trial % 2 == 0 ? field.tolerance : clickTolerance;
      const std::vector<GradeInterval> intervals = listGradeIntervals(field, tolerance);
      for (int index = -250; index < 1300; ++index) {
        const double value = index / 50.0;
        const auto next = std::ranges::upper_bound(intervals, value, {}, &GradeInterval::minValue);
        QCOMPARE(next[-1].grade.message.id, gradeValue(field, value, tolerance).message.id);
      }
    }
  }
};

RAFTER_TEST(WebPageDataTest)
#include "web_page_data_test.moc"
