#include "core/base/files.h"
#include "core/base/locale.h"
#include "core/base/message.h"
#include "core/document/stored_message.h"
#include "core/figure/figure.h"
#include "core/formats/document_file.h"
#include "core/machine/machine_json.h"
#include "core/machine/presets.h"
#include "core/wording/machine_summary.h"
#include "tests/support/test.h"

#include <format>

using namespace rafter;

class MigrationTest : public QObject {
  Q_OBJECT

  static Machine readMachineWithCondition(int format, const Json& condition) {
    Json json = machineToJson(*preset("sx-9"));
    json["format"] = format;
    json["conditions"] = Json::array({condition});
    return machineFromJson(json, "test.json");
  }

  // The view is a step's change, so the kernel's name comes from the scene before it.
  static ViewSettings readView(unsigned format, const Json& view) {
    Json json = Json::parse(R"({"rafter": "document", "steps": [{}], "scene": {"machine": "sx-9",
      "kernels": [{"id": 7, "name": "a: b", "numbers": {"flops": 5}}]}})");
    json["format"] = format;
    json["steps"][0]["change"]["view"] = view;
    return documentFromJson(json, "").steps.at(0).scene.view;
  }

private slots:
  void migratesConditionsAndKeepsTheirText() {
    using enum ConditionKind;
    const std::vector<std::pair<std::string, MeasurementCondition>> cases{
        {"It was busy: other programs took 40% of the CPU time, so figures may be low.",
         {.kind = Busy, .cpuShare = 0.4}},
        {"It was busy: other programs took 6.5% of the CPU time, so figures may be low.",
         {.kind = Busy, .cpuShare = 0.065}},
        {"It was on battery, which may slow it down.", {.kind = Battery}},
        {"Memory was short, so the DRAM figures may be high.", {.kind = LowMemory}},
        {"It is a virtual machine, whose host may be doing other work.", {.kind = VirtualMachine}},
        {"Threads could not be pinned, so figures may be low.", {.kind = Unpinned}},
        {"A container limits its CPU time, so it was measured on 1 thread.",
         {.kind = CpuQuota, .threadCount = 1}},
        {"A container limits its CPU time, so it was measured on 16,384 threads.",
         {.kind = CpuQuota, .threadCount = 16384}},
        {"It was busy with a backup.", {.kind = Busy, .text = "It was busy with a backup."}},
        {"Turbo off, {share} ±1", {.text = "Turbo off, {share} ±1"}}};
    for (const auto& [sentence, expected] : cases) {
      const Machine machine = readMachineWithCondition(1, sentence);
      QVERIFY2(machine.conditions.at(0) == expected, sentence.c_str());
      // Format 1 grouped digits with a comma.
      QCOMPARE(QString::fromStdString(formatCondition(machine.conditions[0])),
               QString::fromStdString(sentence).replace("16,384", "16\u00a0384"));
      QVERIFY(machineFromJson(Json::parse(serializeMachine(machine)), "") == machine);
    }
  }

  void doesNotInterpretTextInFormat2() {
    const MeasurementCondition expected{.text = "It was busy."};
    QVERIFY(readMachineWithCondition(2, expected.text).conditions.at(0) == expected);
    QVERIFY(readView(2, {{"hidden_lines", {"L2"}}}).hiddenLines == std::set<std::string>{"L2"});
  }

  void rejectsUnknownConditionKind() {
    VERIFY_CONTAINS(
        test::captureErrorMessage([] { readMachineWithCondition(2, {{"kind", "hot"}}); }),
        "conditions[0].kind");
  }

  // Release 1.2 saved the file.
  void migratesTensorLinesToMatrixRoofs() {
    Json json = Json::parse(
        readFile(test::getSourcePath("tests/core/formats/fixtures/format2_h100.json"), 100'000));
    QVERIFY(json["format"] == 2);
    const ComputeMode bf16Matrix{Precision::Bf16, ComputeUnit::Matrix};
    for (const int format : {1, 2}) {
      json["format"] = format;
      const Machine machine = machineFromJson(json, "");
      QCOMPARE(selectRoofs(machine, bf16Matrix, 1).compute->gflops, 989000.0);
      QCOMPARE(selectRoofs(machine, {Precision::Fp64, ComputeUnit::Matrix}, 1).compute->gflops,
               67000.0);
      const Roofs roofs = selectRoofs(machine, Precision::Fp64, 1);
      QCOMPARE(roofs.compute->gflops, 34000.0);
      QCOMPARE(roofs.computeCeilings.size(), 2U); // both lines are still drawn, under their names
      QCOMPARE(roofs.computeCeilings[0].name, "BF16 tensor, dense");
      QVERIFY(machineFromJson(Json::parse(serializeMachine(machine)), "") == machine);
    }
    json["format"] = 3; // where a reference line is meant as one
    QCOMPARE(selectRoofs(machineFromJson(json, ""), bf16Matrix, 1).compute->gflops, 67000.0);
  }

  // Release 1.2 saved the file, with the line "FP64 tensor" hidden.
  void keepsChartOfFormat2Document() {
    const Document document =
        loadDocument(test::getSourcePath("tests/core/formats/fixtures/format2_gpu.rafter"));
    std::map<std::string, double> flatLines;
    for (const figure::RooflineLine& line : figure::buildFigure(document.scene, {}).lines)
      if (!line.level) flatLines[line.key] = line.value;
    QVERIFY(flatLines == (std::map<std::string, double>{{"roof fp64", 9700},
                                                        {"ceiling BF16 tensor", 312000},
                                                        {"overlay NVIDIA H100 SXM peak", 34000}}));
    QVERIFY(listComputeModes(document.steps.at(0).scene.machine).back() ==
            (ComputeMode{Precision::Bf16, ComputeUnit::Matrix}));
    QVERIFY(parseDocument(serializeDocument(document), "") == document);
  }

  // The window saved the first file, with four measured series on a measured machine. `rafter sweep
  // --locale de` saved the second, whose notes are German sentences.
  void keepsEveryValueOfFormat3And4Documents() {
    for (const int format : {3, 4}) {
      const std::string text =
          readFile(test::getSourcePath(
                       std::format("tests/core/formats/fixtures/format{}_series.rafter", format)),
                   100'000);
      Json expected = Json::parse(text);
      QVERIFY(expected["format"] == format);
      expected["format"] = documentFormat;
      const Json saved = Json::parse(serializeDocument(parseDocument(text, "")));
      QCOMPARE(Json::diff(expected, saved).dump(), "[]");
    }
  }

  void storedMessageFollowsLocaleUnlessItsTextChanged() {
    const Message note = makeMessage("run.parallelized", {{"count", 1}, {"lines", 3}});
    const ScopedLocale german("de");
    Json json = encodeStoredMessage(note);
    VERIFY_CONTAINS(json["text"].get<std::string>(), "on line 3");
    VERIFY_CONTAINS(formatMessage(decodeStoredMessage(json)), "Zeile 3");
    json["text"] = "An earlier wording.";
    QCOMPARE(formatMessage(decodeStoredMessage(json)), "An earlier wording.");
    json["message"] = Json::array({"run.parallelized", Json::array()});
    QCOMPARE(formatMessage(decodeStoredMessage(json)), "An earlier wording.");
    json.erase("text");
    VERIFY_CONTAINS(test::captureErrorMessage([&] { decodeStoredMessage(json); }), "text");
  }

  void migratesHiddenLinesOfKernels() {
    const ViewSettings view = readView(
        1, {{"hidden_lines",
             {"a: b: pipeline", "a: b: peak", "One iteration a cycle", "L2 on 16,384 cores"}}});
    QVERIFY(view.hiddenLines == (std::set<std::string>{"kernel 7 pipeline", "kernel 7 peak",
                                                       "roof clock", "roof L2 threads=16384"}));
  }

  // Format 1 stored Line::name.
  void migratesNameOfEveryPresetLineToItsId() {
    std::size_t lineCount = 0;
    for (const Machine& machine : getPresets()) {
      if (selectRoofs(machine, Precision::Any, 1).mode.unit == ComputeUnit::Matrix)
        continue; // format 1 had no such roof
      const Scene scene{.machine = machine,
                        .baseline = machine,
                        .overlays = {machine},
                        .view = {.cacheRoofs = true, .ceilings = true}};
      for (const figure::RooflineLine& line : figure::listHideableLines(scene, {})) {
        const ViewSettings view = readView(1, {{"hidden_lines", {line.name}}});
        QVERIFY2(view.hiddenLines == std::set{line.key}, line.name.c_str());
        ++lineCount;
      }
    }
    QVERIFY(lineCount > 100);
  }

  void migratesLabelOffsets() {
    for (const auto& [key, expectedId] : std::vector<std::pair<std::string, std::string>>{
             {"FP32 peak", "roof fp32"},
             {"Peak before editing", "roof any baseline"},
             {"DRAM on 1 core", "roof DRAM threads=1"},
             {"bandwidth-bound", "region bandwidth"},
             {"compute-bound", "region compute"},
             {"kernel 7 expected on 4 cores", "kernel 7 expected threads=4"},
             {"kernel 7 on 4 cores", "kernel 7 on 4 cores"},
             {"ceiling DRAM copy", "ceiling DRAM copy"}}) {
      const ViewSettings view = readView(1, {{"label_offsets", {{key, {{"x", 1}, {"y", 2}}}}}});
      QVERIFY2(view.labelOffsets == (std::map<std::string, LabelOffset>{{expectedId, {1, 2}}}),
               key.c_str());
    }
  }

  void substitutesNamedArgumentsOnce() {
    QCOMPARE(formatMessage("{b} {a} {c} {", {{"a", "{b}"}, {"b", "2"}}), "2 {b} {c} {");
  }
};

RAFTER_TEST(MigrationTest)
#include "migration_test.moc"
