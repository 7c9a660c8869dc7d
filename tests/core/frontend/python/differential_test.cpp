#include "core/base/json.h"
#include "tests/core/frontend/python/python_helpers.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <format>

using namespace rafter;
using namespace rafter::test;

// Compares the counts with those of NumPy itself, on generated programs.
class PythonDifferentialTest : public QObject {
  Q_OBJECT

  // Empty if no interpreter has NumPy.
  static QByteArray runReference(const QString& seed) {
    const std::string script =
        getSourcePath("tests/core/frontend/python/fixtures/reference_counts.py").string();
    // The variable selects NumPy 2's rules in NumPy 1.24.
    for (const char* interpreter : {"python3", "/usr/bin/python3"})
      if (const ProcessResult result = runProgram(
              {"env", "NPY_PROMOTION_STATE=weak", interpreter, script, seed.toStdString()});
          result.exitCode == 0)
        return QByteArray::fromStdString(result.standardOutput);
    return {};
  }

private slots:
  void matchesRealExecution() {
    const QByteArray output = runReference(qEnvironmentVariable("RAFTER_SEED", "1")).trimmed();
    if (output.isEmpty()) QSKIP("the reference script needs python3-numpy");
    std::string failures;
    for (const QByteArray& line : output.split('\n')) {
      const Json expected = parseJson(line.toStdString(), "reference");
      const std::string text = expected.at("source").get<std::string>();
      const std::string error = captureErrorMessage([&] {
        const Counts counts = countPython({.text = text});
        if (counts.flops != expected.at("flops").get<std::uint64_t>() ||
            counts.storeBytes != expected.value("store_bytes", counts.storeBytes) ||
            countPython({.text = text, .fuse = true}).flops != counts.flops)
          throw InputError(
              std::format("{} flops and {} stored bytes", counts.flops, counts.storeBytes));
      });
      if (!error.empty()) failures += std::format("\n{} for {}", error, line.toStdString());
    }
    QVERIFY2(failures.empty(), failures.c_str());
  }
};

RAFTER_TEST(PythonDifferentialTest)
#include "differential_test.moc"
