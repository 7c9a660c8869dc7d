#include "tests/support/test.h"

#include "core/translation/languages.h"

#include <QApplication>
#include <QTemporaryDir>

#include <vector>

namespace rafter::test {
namespace {

auto& getTestFactories() {
  static std::vector<std::function<std::unique_ptr<QObject>()>> classes;
  return classes;
}

} // namespace

bool registerTest(std::function<std::unique_ptr<QObject>()> factory) {
  getTestFactories().push_back(std::move(factory));
  return true;
}

std::filesystem::path getSourcePath(std::string_view name) {
  return std::filesystem::path(RAFTER_SOURCE_DIR) / name;
}

std::optional<std::filesystem::path> findSamplePath(std::string_view name) {
  const std::filesystem::path directory = qgetenv("RAFTER_SAMPLES").toStdString();
  if (directory.empty()) return std::nullopt;
  return directory / name;
}

std::string captureErrorMessage(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& inputError) {
    return inputError.what();
  }
  return {};
}

} // namespace rafter::test

// Usage: PROGRAM [CLASS [QtTest's arguments]]. Tests start with empty settings, and need no
// display.
int main(int argc, char** argv) {
  const QTemporaryDir home;
  for (const char* name :
       {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"})
    qputenv(name, home.path().toUtf8());
  if (!qEnvironmentVariableIsSet("RAFTER_TEST_ON_SCREEN")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  QApplication::setApplicationName("rafter");
  rafter::registerInstalledLanguages();

  QStringList arguments = QApplication::arguments();
  const QString classFilter =
      arguments.size() > 1 && !arguments[1].startsWith('-') ? arguments.takeAt(1) : QString();
  arguments << "-nocrashhandler"; // it and libclang's handler would call each other forever
  int classCount = 0;
  int failures = 0;
  for (const auto& factory : rafter::test::getTestFactories()) {
    const auto tests = factory();
    if (!classFilter.isEmpty() && classFilter != tests->metaObject()->className()) continue;
    failures += QTest::qExec(tests.get(), arguments);
    ++classCount;
  }
  return classCount > 0 && failures == 0 ? 0 : 1;
}
