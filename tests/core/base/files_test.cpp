#include "core/base/files.h"
#include "core/base/json.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

#include <sys/resource.h>

#include <csignal>

using namespace rafter;

class FilesTest : public QObject {
  Q_OBJECT

private slots:
  void failedWritePreservesOldFile() {
    const QTemporaryDir directory;
    const std::filesystem::path file = directory.filePath("talk.rafter").toStdString();
    writeFile(file, "old");

    // A limit on file size stands in for a full disk.
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit tiny{16, before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    const std::string message =
        test::captureErrorMessage([&] { writeFile(file, std::string(4096, 'x')); });
    setrlimit(RLIMIT_FSIZE, &before);

    VERIFY_CONTAINS(message, "cannot be written");
    QCOMPARE(readFile(file, 100), "old");
    QCOMPARE(QDir(directory.path()).entryList(QDir::Files | QDir::Hidden).size(), 1);
  }

  void reportsDirectoryCreationError() {
    const QTemporaryDir directory;
    const std::filesystem::path home = directory.path().toStdString();
    createDirectories(home / "a" / "b");
    writeFile(home / "a" / "b" / "file", "");
    VERIFY_CONTAINS(
        test::captureErrorMessage([&] { createDirectories(home / "a" / "b" / "file" / "c"); }),
        "cannot be created: Not a directory");
  }

  void rejectsDevicesAndOversizedFiles() {
    VERIFY_CONTAINS(test::captureErrorMessage([] { readFile("/dev/zero", 100); }),
                    "a device or a pipe");
    VERIFY_CONTAINS(
        test::captureErrorMessage([] { readFile(test::getSourcePath("LICENSE"), 100); }),
        "exceeds the limit of 100 B");
  }

  void reportsJsonSyntaxErrors() {
    const auto getJsonError = [](const std::string& text) {
      return test::captureErrorMessage([&] { parseJson(text, "a.json"); });
    };
    VERIFY_CONTAINS(getJsonError("{\n \"a\": x}"), "a.json:2:7: not valid JSON");
    VERIFY_CONTAINS(getJsonError("{\"a\": [1,"), "unexpected end of file");
    VERIFY_CONTAINS(getJsonError(std::string(100'000, '[')), "nested more than 64");
    QCOMPARE(getJsonError("\"\\\"" + std::string(100, '[') + "\""), "");
  }
};

RAFTER_TEST(FilesTest)
#include "files_test.moc"
