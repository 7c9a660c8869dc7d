#include "core/base/files.h"
#include "core/formats/document/paths.h"
#include "core/formats/document_file.h"
#include "core/formats/import.h"
#include "tests/core/formats/full_document.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

using namespace rafter;

class DocumentPathsTest : public QObject {
  Q_OBJECT

  static KernelSource& getSource(Scene& scene) {
    return std::get<KernelSource>(scene.kernels.at(0).definition);
  }

  static Document createDocument(const std::string& file) {
    Document document = test::makeFullDocument();
    getSource(document.scene).file = file;
    getSource(document.scene).includeDirectories = {"/home/alice/include"};
    Kernel& kernel = document.scene.kernels.at(0);
    kernel.run = {.compiler = "/home/alice/gcc/bin/gcc",
                  .flags = {"-I/scratch/alice/lib", "-Wl,-rpath,/home/alice", "-I/opt/alice2"}};
    kernel.measurements.at(0).settings = kernel.run;
    document.steps.at(0).scene.kernels = {kernel};
    return document;
  }

  QByteArray savedHome_ = qgetenv("HOME");
  QByteArray savedUser_ = qgetenv("USER");

private slots:
  void initTestCase() {
    qputenv("HOME", "/home/alice");
    qputenv("USER", "alice");
  }

  void cleanupTestCase() {
    qputenv("HOME", savedHome_);
    qputenv("USER", savedUser_);
  }

  void storesRelativePathOrFileName() {
    const auto getStoredPath = [](const char* file, const char* documentPath) {
      Document document = createDocument(file);
      stored::makePathsPortable(document, documentPath);
      return getSource(document.scene).file;
    };
    QCOMPARE(getStoredPath("/home/alice/hpc/k.c", "/home/alice/hpc/a.rafter"), "k.c");
    QCOMPARE(getStoredPath("/home/alice/hpc/src/k.c", "/home/alice/hpc/a.rafter"), "src/k.c");
    QCOMPARE(getStoredPath("/home/alice/src/k.c", "/home/alice/hpc/a.rafter"), "../src/k.c");
    QCOMPARE(getStoredPath("/home/alice/src/k.c", "/media/usb/a.rafter"), "k.c");
    QCOMPARE(getStoredPath("/home/alice/src/k.c", "/home/a.rafter"), "k.c");
    QCOMPARE(getStoredPath("/home/bob/src/k.c", "/home/alice/a.rafter"), "k.c");
    QCOMPARE(getStoredPath("/srv/course/alice/k.c", "/srv/course/all/a.rafter"), "k.c");
  }

  void omitsUserNameEverywhere() {
    const test::TestDirectory scratch;
    const Document document = createDocument("/home/alice/src/k.c");
    saveDocument(document, scratch.getFilePath("a.rafter"));
    const QString text =
        QString::fromStdString(readFile(scratch.getFilePath("a.rafter"), maxDocumentBytes));
    QCOMPARE(text.count("alice"), text.count("/opt/alice2"));
    QVERIFY(loadDocument(scratch.getFilePath("a.rafter")).scene.kernels.at(0).run ==
            document.scene.kernels.at(0).run);
  }

  void resolvesPathsAfterDirectoryIsMoved() {
    const test::TestDirectory scratch;
    createDirectories(scratch.getFilePath("old"));
    Document document = createDocument(scratch.getFilePath("old/src/k.c"));
    getSource(document.scene).includeDirectories = {scratch.getFilePath("old/include")};
    saveDocument(document, scratch.getFilePath("old/a.rafter"));
    std::filesystem::rename(scratch.getFilePath("old"), scratch.getFilePath("new"));
    Document loaded = importFile(scratch.getFilePath("new/a.rafter")).document.value();
    QCOMPARE(getSource(loaded.scene).includeDirectories.at(0), scratch.getFilePath("new/include"));
    QCOMPARE(getSource(loaded.steps.at(0).scene).file, scratch.getFilePath("new/src/k.c"));
  }

  void opensAbsolutePathsUnchanged() {
    const test::TestDirectory scratch;
    const Document document = createDocument("/home/alice/src/k.c");
    const Document loaded =
        loadDocument(scratch.createFile("a.rafter", serializeDocument(document)));
    QVERIFY(loaded.scene.kernels == document.scene.kernels);
  }
};

RAFTER_TEST(DocumentPathsTest)
#include "document_paths_test.moc"
