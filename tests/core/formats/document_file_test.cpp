#include "core/base/files.h"
#include "core/formats/document/fields.h"
#include "core/formats/document_file.h"
#include "core/machine/machine_json.h"
#include "tests/core/formats/full_document.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

using namespace rafter;

namespace {

struct AnyMember {
  template <typename T> operator T() const { std::abort(); }
};

// As many initialisers as the struct takes.
template <typename T, typename... Members> constexpr std::size_t countMembers() {
  if constexpr (requires { T{Members{}..., AnyMember{}}; })
    return countMembers<T, Members..., AnyMember>();
  return sizeof...(Members);
}

// The keys of fields that `value` leaves at their defaults, and "?" for each member with no key.
template <typename T> std::string listUncoveredFields(const T& value) {
  const auto fields = stored::DocumentSchema::getFields(value);
  std::string keys(countMembers<T>() - std::tuple_size_v<decltype(fields)>, '?');
  const T defaults{};
  std::apply(
      [&](const auto&... field) {
        ((keys += value.*field.member == defaults.*field.member ? field.key : ""), ...);
      },
      fields);
  return keys;
}

std::string getDocumentError(const std::string& text) {
  return test::captureErrorMessage([&] { parseDocument(text, "talk.rafter"); });
}

} // namespace

class DocumentFileTest : public QObject {
  Q_OBJECT

  // The only differences between the format 1 fixtures and their current form.
  static void convertToCurrentFormat(Json& json) {
    if (!json.is_structured()) return;
    for (Json& child : json) convertToCurrentFormat(child);
    if (json.contains("format"))
      json["format"] = json.contains("scene") ? documentFormat : machineFormatVersion;
    if (json == Json::array({"L2", "no FMA"})) json = Json::array({"ceiling no FMA", "roof L2"});
    if (json == Json::array({"It was on battery, which may slow it down."}))
      json[0] = {{"kind", "battery"}};
  }

private slots:
  void everyMemberHasKeyAndTestValue() {
    const Document document = test::makeFullDocument();
    const Scene& scene = document.scene;
    const ViewSettings& view = scene.view;
    QCOMPARE(listUncoveredFields(document) + listUncoveredFields(document.steps[0]) +
                 listUncoveredFields(*document.steps[0].numericAnswer) +
                 listUncoveredFields(*document.steps[0].variantRanges) +
                 listUncoveredFields(view.webSliders[0]) + listUncoveredFields(scene) +
                 listUncoveredFields(scene.kernels[0]) +
                 listUncoveredFields(scene.kernels[0].options) +
                 listUncoveredFields(*scene.kernels[0].series) +
                 listUncoveredFields(scene.kernels[0].series->points[0]) +
                 listUncoveredFields(scene.kernels[0].series->boundaries[0]) +
                 listUncoveredFields(scene.pointSets[0]) +
                 listUncoveredFields(scene.pointSets[0].points->front()) +
                 listUncoveredFields(view) + listUncoveredFields(*view.axes) +
                 listUncoveredFields(view.notes[0]) + listUncoveredFields(view.arrows[0]) +
                 listUncoveredFields(view.labelOffsets.begin()->second),
             std::string());
  }

  void roundTripsAllFields() {
    const QTemporaryDir directory;
    const std::filesystem::path file = directory.filePath("talk.rafter").toStdString();
    const Document written = test::makeFullDocument();
    saveDocument(written, file);
    const Document read = parseDocument(readFile(file, maxDocumentBytes), "");
    QVERIFY(read.scene.pointSets[0].points == read.steps[0].scene.pointSets[0].points);
    QVERIFY(test::sharePointSets(read, written) == written);
    QCOMPARE(serializeDocument(read), serializeDocument(written));
  }

  void deduplicatesMachinesAcrossSteps() {
    const Json json = Json::parse(serializeDocument(test::makeFullDocument()));
    QCOMPARE(json["machines"].size(), 3U);
    QCOMPARE(json["points"].size(), 1U);
  }

  void loadsFormatOne() {
    Document expected = test::makeFullDocument();
    expected.locale.clear();
    expected.steps[0].notes.clear();
    expected.steps[0].numericAnswer.reset();
    expected.steps[0].variantRanges.reset();
    ImportedPoint point = expected.scene.pointSets[0].points->front();
    point.value.reset();
    const PointSet pointSet{"set", std::make_shared<const std::vector<ImportedPoint>>(1, point)};
    for (Scene* scene : {&expected.scene, &expected.steps[0].scene}) { // the keys of later formats
      scene->view.unit.reset();
      scene->view.allPeaks = false;
      scene->view.warpAccess = -1;
      scene->view.webSliders.clear();
      scene->kernels[0].options.link.clear();
      scene->kernels[0].sequence.clear();
      scene->kernels[0].series.reset();
      scene->view.seriesMode = SeriesMode::Alone;
      scene->pointSets = {pointSet};
    }
    const Document read =
        parseDocument(readFile(test::getSourcePath("tests/core/formats/fixtures/format1.rafter"),
                               maxDocumentBytes),
                      "");
    QVERIFY(test::sharePointSets(read, expected) == expected);
  }

  // These files are frozen as release 1.0 wrote them. The lecture contains every key and enum name
  // of the format.
  void resavesFormatOneLosslessly() {
    const auto findLostValues = [](const char* name, const auto& reserialize) {
      const auto file = test::getSourcePath("tests/core/formats/fixtures") / name;
      std::string lost;
      Json expected = Json::parse(readFile(file, maxDocumentBytes));
      convertToCurrentFormat(expected);
      for (const Json& change : Json::diff(expected, Json::parse(reserialize(file))))
        if (change["op"] != "add") lost += change.dump();
      return lost;
    };
    const auto document = [](const auto& file) {
      return serializeDocument(parseDocument(readFile(file, maxDocumentBytes), ""));
    };
    const auto machine = [](const auto& file) { return serializeMachine(loadMachine(file)); };
    QCOMPARE(findLostValues("format1.rafter", document), "");
    QCOMPARE(findLostValues("format1_lecture.rafter", document), "");
    QCOMPARE(findLostValues("format1_fpga.json", machine), "");
  }

  void appliesStepChangeToPreviousScene() {
    const Document document = parseDocument(R"({"rafter": "document", "format": 1,
      "scene": {"machine": "sx-9", "kernels": [{"id": 1, "numbers": {"flops": 5}}]},
      "steps": [{}, {"change": {"threads": 1, "kernels": {"2": {"code": {"text": ["a", "b"]}}}}},
                {"change": {"kernels": {"1": null, "2": {"sizes": {"n": 7}}}}}]})",
                                            "");
    QVERIFY(document.steps[0].scene == document.scene);
    const Scene& last = document.steps[2].scene;
    QCOMPARE(last.machine.compute[0].gflops, 102.4);
    QCOMPARE(last.threads, 1);
    QCOMPARE(last.kernels.size(), 1U);
    QCOMPARE(std::get<KernelSource>(last.kernels[0].definition).text, "a\nb");
    QCOMPARE(last.kernels[0].sizes.at("n"), 7);
  }

  void reportsCorruptField_data() {
    QTest::addColumn<QString>("pointer");
    QTest::addColumn<QString>("value");
    QTest::addColumn<QString>("message");
    const auto row = [](const char* pointer, const char* value, const char* message) {
      QTest::addRow("%s = %s", pointer, value) << pointer << value << message;
    };
    row("/format", "999", "newer Rafter");
    row("/format", "\"1\"", "no format number");
    row("/rafter", "\"machine\"", "not a Rafter document");
    row("/scene/view/scale", "\"big\"", "at scene.view.scale: it must be a number");
    row("/scene/view/scale", "0", "scale must be");
    row("/scene/view/theme", "\"pink\"", "one of light, dark, print");
    row("/scene/view/colour", "1", "at scene.view.colour: it is not a known key");
    row("/steps/0/scene/view/axes/left", "-1", "at steps[0].scene.view.axes: each axis");
    row("/scene/kernels/1/id", "3", "two kernels have the id 3");
    row("/scene/kernels/0/sizes/n", "1e30",
        "at scene.kernels[0].sizes.n: it is 1e+30, and must be an integer");
    row("/scene/kernels/0/code/text", "[1]", "at scene.kernels[0].code");
    row("/scene/kernels/0/numbers", "{}", "either");
    row("/scene/machine", "\"absent\"", "\"absent\" is neither");
    row("/scene/threads", "0", "at least 1");
    row("/scene/point_sets/0/points", "\"absent\"", "under \"points\"");
    row("/machines/small/cores", "-4", "at machines.small");
    row("/steps", "7", "at steps: it must be an array");
  }

  void reportsCorruptField() {
    QFETCH(QString, pointer);
    QFETCH(QString, value);
    QFETCH(QString, message);
    Json json = Json::parse(serializeDocument(test::makeFullDocument()));
    json[Json::json_pointer(pointer.toStdString())] = Json::parse(value.toStdString());
    const std::string errorText = getDocumentError(json.dump());
    VERIFY_CONTAINS(errorText, "talk.rafter");
    VERIFY_CONTAINS(errorText, message.toStdString());
  }

  void rejectsTruncatedFile() {
    const std::string text = serializeDocument(test::makeFullDocument());
    for (std::size_t length = 0; length + 2 < text.size(); length += 197)
      VERIFY_CONTAINS(getDocumentError(text.substr(0, length)), "talk.rafter");
    VERIFY_CONTAINS(getDocumentError(std::string(100'000, '[')), "nested");
  }

  void rejectsTooManySteps() {
    Json json{{"rafter", "document"}, {"format", 1}, {"scene", {{"machine", "sx-9"}}}};
    json["steps"] = std::vector(1001, Json::object());
    VERIFY_CONTAINS(getDocumentError(json.dump()), "more than 1000 steps");
  }
};

RAFTER_TEST(DocumentFileTest)
#include "document_file_test.moc"
