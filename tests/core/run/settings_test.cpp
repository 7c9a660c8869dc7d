#include "core/document/measurement_json.h"
#include "core/document/run_settings.h"
#include "core/document/stored_message.h"
#include "tests/support/test.h"

using namespace rafter;

class RunSettingsTest : public QObject {
  Q_OBJECT
  using Flags = std::vector<std::string>;

private slots:
  void splitsFlagsAndExpandsNothing() {
    QCOMPARE(splitFlags("  -O2\t-I\"my directory\" '-DX=$HOME *'\r\n"),
             (Flags{"-O2", "-Imy directory", "-DX=$HOME *"}));
    VERIFY_CONTAINS(test::captureErrorMessage([] { splitFlags("-D'x"); }), "unterminated quote");
    const Flags awkward{"-DA=\"b c\"", "it's", "-O1"};
    QCOMPARE(splitFlags(joinFlags(awkward)), awkward);
  }

  void recognizesPresetFlags() {
    for (const FlagPreset& preset : getFlagPresets(Language::C))
      QVERIFY(usesPresetFlags({.flags = preset.flags}));
    QVERIFY(!usesPresetFlags({.compiler = "gcc"}));
    QVERIFY(!usesPresetFlags({.flags = {"-O3", "-march=native", "-fplugin=x.so"}}));
  }

  void usesLastOptimizationLevel() {
    QVERIFY(isUnoptimized({.flags = {"-O3", "-O0"}}));
    QVERIFY(isUnoptimized({.flags = {}}));
    QVERIFY(!isUnoptimized({.flags = {"-O0", "-O2"}}));
  }

  void codeHashIgnoresFilePath() {
    const KernelSource source{.text = "a[i] = 1;"};
    QCOMPARE(computeCodeHash({.text = source.text, .file = "moved.c"}), computeCodeHash(source));
    // Documents hold it, so it is fixed: FNV-1a of ["a[i] = 1;",0,"",{},{}].
    QVERIFY(matchesCodeHash(source, "443bbe8fba64a53c"));
    QVERIFY(!matchesCodeHash({.text = "a[i] = 2;"}, "443bbe8fba64a53c"));
    QVERIFY(computeCodeHash({.text = "a[i] = 2;"}) != computeCodeHash(source));
    QVERIFY(computeCodeHash({.text = source.text, .types = {{"*", "float"}}}) !=
            computeCodeHash(source));
  }

  void codeHashIgnoresCommentsAndWhiteSpace() {
    const auto hash = [](const char* text) { return computeCodeHash({.text = text}); };
    const std::string plain = hash("#define F(x) 2\na[i] = b - -c;");
    QCOMPARE(hash("// note\r\n#define F(x) 2 // two\n\n  a[ i ]= /* x\n */ b - -c; //"), plain);
    QVERIFY(hash("#define F (x) 2\na[i] = b - -c;") != plain);
    QVERIFY(hash("#define F(x) 2 a[i] = b - -c;") != plain);
    QVERIFY(hash("#define F(x) 2\na[i] = b --c;") != plain);
    QVERIFY(hash("#define F(x) 2\n// a[i] = b - -c;") != plain);
    QVERIFY(hash("#pragma omp simd\nf();") != hash("// #pragma omp simd\nf();"));
    QVERIFY(hash("f(\"a // b\");") != hash("f(\"a // c\");"));
  }

  void codeHashFollowsSelectedCode() {
    const std::string first = computeCodeHash({.text = "a();\nb();", .lines = LineRange{1, 1}});
    QCOMPARE(computeCodeHash({.text = "// c\na();\nb();", .lines = LineRange{2, 2}}), first);
    QVERIFY(computeCodeHash({.text = "a();\nb();", .lines = LineRange{2, 2}}) != first);
  }

  void measurementRoundTripsThroughJson() {
    const Measurement measurement{
        .settings = {"clang", {"-O1"}, ""},
        .sizes = {{"n", 7}},
        .codeHash = "c",
        .machineFingerprint = "m",
        .threads = 2,
        .seconds = 1e-3,
        .spread = 0.1,
        .flops = 14,
        .iterations = 7,
        .precision = Precision::Fp32,
        .bytes = {{8, 4, 2, 0}},
        .vectorized = false,
        .expectedSeconds = 2e-3,
        .expectedCeiling = makeMessage("limit.peak"),
        .notes = {makeVerbatimMessage("A note."), makeMessage("run.preempted")},
        .isSweepPoint = true};
    Json json = measurement;
    QVERIFY(json.get<Measurement>() == measurement);
    json["seconds"] = 0;
    VERIFY_CONTAINS(test::captureErrorMessage([&] { json.get<Measurement>(); }),
                    "needs seconds > 0");
  }
};

RAFTER_TEST(RunSettingsTest)
#include "settings_test.moc"
