#include "core/base/files.h"
#include "core/formats/import.h"
#include "core/machine/presets.h"
#include "core/workspace/source_watcher.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <fstream>

using namespace rafter;

namespace {

std::string createLoopText(int tripCount) {
  return "for (int i = 0; i < " + std::to_string(tripCount) + "; i++) a[i] += 1;\n";
}

Document createDocumentWithKernel(const std::string& file) {
  Document document{.scene = {.machine = preset("sx-9").value()}};
  document.scene.addKernel(importKernelFile(file));
  return document;
}

struct WatchedSession {
  Session session;
  SourceWatcher watcher{session};
  std::vector<SourceWatcher::Conflict> conflicts;

  explicit WatchedSession(Document document, const std::string& documentPath = {})
      : session(std::move(document)) {
    QObject::connect(&watcher, &SourceWatcher::conflictDetected,
                     [this](const auto& conflict) { conflicts.push_back(conflict); });
    watcher.resetState(documentPath);
    session.recheckHeaders();
  }

  const KernelSource& getSource() const {
    return std::get<KernelSource>(session.scene().kernels.at(0).definition);
  }

  void setText(const std::string& text) {
    session.editSelectedKernel(
        "Type", [&](Kernel& kernel) { std::get<KernelSource>(kernel.definition).text = text; });
  }
};

} // namespace

class SourceWatcherTest : public QObject {
  Q_OBJECT

private slots:
  void reloadsAfterEverySaveMethod() {
    const test::TestDirectory scratch;
    const std::string file = scratch.createFile("k.c", createLoopText(1));
    WatchedSession watched(createDocumentWithKernel(file));
    writeFile(file, createLoopText(20)); // renames over the file
    QTRY_COMPARE(watched.getSource().text, createLoopText(20));
    std::ofstream(file) << createLoopText(300); // truncates it
    QTRY_COMPARE(watched.getSource().text, createLoopText(300));

    std::filesystem::rename(file, file + "~");
    watched.session.recheckHeaders();
    QCOMPARE(watched.getSource().text, createLoopText(300));
    std::ofstream(file) << createLoopText(4000);
    QTRY_COMPARE(watched.getSource().text, createLoopText(4000));

    watched.session.undo();
    watched.session.recheckHeaders();
    QCOMPARE(watched.getSource().text, createLoopText(300));
    QVERIFY(watched.conflicts.empty());
  }

  void asksOnlyIfBothSidesChanged() {
    const test::TestDirectory scratch;
    const std::string file = scratch.createFile("k.c", createLoopText(1));
    WatchedSession watched(createDocumentWithKernel(file));
    watched.setText(createLoopText(2));
    writeFile(file, createLoopText(1));
    watched.session.recheckHeaders();
    QVERIFY(watched.conflicts.empty());
    QVERIFY(WatchedSession(watched.session.document()).conflicts.empty());

    writeFile(file, createLoopText(30));
    watched.session.recheckHeaders();
    QCOMPARE(watched.conflicts.size(), 1U);
    QCOMPARE(WatchedSession(watched.session.document()).conflicts.size(), 1U);
    watched.watcher.keepEditorVersion(watched.conflicts[0]);
    QCOMPARE(watched.getSource().text, createLoopText(2));
    QVERIFY(WatchedSession(watched.session.document()).conflicts.empty());
  }

  void reloadsOnReopenOnlyUnderDocumentDirectory() {
    const test::TestDirectory scratch;
    const test::TestDirectory otherDirectory;
    const std::string file = scratch.createFile("k.c", createLoopText(1));
    const Document document = createDocumentWithKernel(file);
    writeFile(file, createLoopText(20));
    QCOMPARE(WatchedSession(document, scratch.createFile("a.rafter", "")).getSource().text,
             createLoopText(20));

    WatchedSession watched(document, otherDirectory.createFile("a.rafter", ""));
    QCOMPARE(watched.getSource().text, createLoopText(1));
    watched.watcher.loadFileVersion(watched.conflicts.at(0));
    QCOMPARE(watched.getSource().text, createLoopText(20));
  }

  void ignoresFileWithoutSourceExtension() {
    const test::TestDirectory scratch;
    const std::string file = scratch.createFile("notes", createLoopText(1));
    std::filesystem::create_symlink(file, scratch.getFilePath("link.c"));
    const std::array documents{createDocumentWithKernel(file),
                               createDocumentWithKernel(scratch.getFilePath("link.c"))};
    writeFile(file, "private");
    for (const Document& document : documents) {
      const WatchedSession watched(document, scratch.createFile("a.rafter", ""));
      QCOMPARE(watched.getSource().text, createLoopText(1));
      QVERIFY(watched.conflicts.empty());
    }
  }

  void keepsStepSnapshotOnReopen() {
    const test::TestDirectory scratch;
    const std::string file = scratch.createFile("k.c", createLoopText(1));
    Document document = createDocumentWithKernel(file);
    document.steps = {{.scene = document.scene}};
    document.currentStep = 0;
    writeFile(file, createLoopText(20));
    const WatchedSession watched(document, scratch.createFile("a.rafter", ""));
    QVERIFY(watched.session.document() == document);
    QVERIFY(watched.conflicts.empty());
  }

  void replacesEmbeddedHeaderThatChanged() {
    const test::TestDirectory scratch;
    Document document = createDocumentWithKernel(scratch.createFile(
        "k.c", "#include \"n.h\"\nvoid f(float *a) { for (int i = 0; i < N; i++) a[i] *= 2; }"));
    std::get<KernelSource>(document.scene.kernels[0].definition).headers = {
        {"n.h", "#define N 5\n"}};
    const std::string header = scratch.createFile("n.h", "#define N 5\r\n");
    const WatchedSession watched(document);
    QVERIFY(!watched.session.isModified());
    writeFile(header, "#define N 700\n");
    QTRY_VERIFY(watched.getSource().headers.empty());
    QTRY_VERIFY_WITH_TIMEOUT(watched.session.isIdle(), 60'000);
    QCOMPARE(watched.session.selectedResult()->headers.at("n.h"), "#define N 700\n");
  }
};

RAFTER_TEST(SourceWatcherTest)
#include "source_watcher_test.moc"
