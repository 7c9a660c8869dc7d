#include "core/base/files.h"
#include "core/workspace/any_file.h"
#include "core/workspace/nest_cache.h"
#include "tests/support/test.h"

#include <QStringEncoder>
#include <QTemporaryDir>

using namespace rafter;

class FilesOnDiskTest : public QObject {
  Q_OBJECT

  QTemporaryDir directory_;
  std::filesystem::path makePath(const char* name) const {
    return directory_.filePath(name).toStdString();
  }

private slots:
  void reparsesChangedHeader() {
    Parser parser;
    NestCache nests(parser);
    const KernelSource source{.text = "#include \"outer.h\"\n"
                                      "void f(float *a) { for (int i = 0; i < N; i++) a[i] *= 2; }",
                              .file = makePath("k.c")};
    writeFile(makePath("outer.h"), "#include \"inner.h\"\n");
    const auto missing = nests.getOrParse({.definition = source});
    QVERIFY(!missing->nest && !hasAnyFileChanged(missing->headerSignatures));
    writeFile(makePath("inner.h"), "#define N 5\n");
    QVERIFY(hasAnyFileChanged(missing->headerSignatures));

    const auto first = nests.getOrParse({.definition = source});
    QCOMPARE(first->nest.value().sizes.at(0).value, 5);
    QVERIFY(nests.getOrParse({.definition = source}) == first);
    writeFile(makePath("inner.h"), "#define N 70\n");
    const auto second = nests.getOrParse({.definition = source});
    QCOMPARE(second->nest.value().sizes.at(0).value, 70);
    QVERIFY(second->nest->headersHash != first->nest->headersHash);

    // As in a saved document, whose measurements must stay valid.
    KernelSource withEmbeddedHeaders = source;
    withEmbeddedHeaders.headers = second->headers;
    std::filesystem::remove(makePath("inner.h"));
    QCOMPARE(nests.getOrParse({.definition = withEmbeddedHeaders})->nest.value().headersHash,
             second->nest->headersHash);
    QVERIFY(!nests.getOrParse({.definition = source})->nest);
  }

  void importsUtf16Table() {
    for (const auto encoding :
         {QStringEncoder::Utf16LE, QStringEncoder::Utf16BE, QStringEncoder::Utf8}) {
      const QByteArray bytes = QStringEncoder(encoding, QStringEncoder::Flag::WriteBom)(
          u"Name\tIntensity\tGFLOP/s\r\nGröße\t0.25\t8\r\n");
      writeFile(makePath("points.txt"), bytes.toStdString());
      const ImportedPoint point =
          importAnyFile(makePath("points.txt")).pointSets.at(0).points->at(0);
      QCOMPARE(point.name, "Größe");
      QCOMPARE(point.gflops, 8);
    }
  }
};

RAFTER_TEST(FilesOnDiskTest)
#include "files_on_disk_test.moc"
