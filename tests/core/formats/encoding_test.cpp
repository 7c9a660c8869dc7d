#include "core/formats/import.h"
#include "tests/support/test.h"

#include <QStringEncoder>

#include <random>

using namespace rafter;

class EncodingTest : public QObject {
  Q_OBJECT

  static std::string importSourceText(const std::string& bytes) {
    return std::get<KernelSource>(importBytes(bytes, "k.c").kernels.at(0).definition).text;
  }

  const std::string loop_ = "\nfor (int i = 0; i < n; i++) a[i] += b[i];\n";

private slots:
  void decodesWindows1252Table() {
    const ImportResult imported = importBytes(
        "Kernel,Flops,Bytes,Time (\xB5s)\r\nGau\xDF\x96Seidel,2000,24000,1.5\r\n", "a.csv");
    const ImportedPoint& point = imported.pointSets.at(0).points->at(0);
    QCOMPARE(point.name, "Gauß–Seidel");
    VERIFY_WITHIN(point.gflops, 2000 / 1.5e-6 / 1e9, 1e-12);
    QVERIFY(imported.warnings.empty());
  }

  void readsEverySpellingOfMicroseconds() {
    for (const std::string unit : {"µs", "μs", "ΜS", "µsec"}) {
      const ImportResult imported =
          importBytes("Kernel,Flops,Bytes,Time (" + unit + ")\nk,2000,24000,1.5\n", "a.csv");
      VERIFY_WITHIN(imported.pointSets.at(0).points->at(0).gflops, 2000 / 1.5e-6 / 1e9, 1e-12);
    }
  }

  void rejectsUnknownUnit() {
    for (const char* table : {"Kernel,Flops,Bytes,Time (ticks)\nk,2000,24000,1.5\n",
                              "Kernel,Intensity,Performance [MLUPS]\nk,0.25,1500\n"})
      VERIFY_CONTAINS(test::captureErrorMessage([&] { importBytes(table, "a.csv"); }),
                      "no known unit");
  }

  void decodesLatin1Comment() {
    QCOMPARE(importSourceText("// Gr\xF6\xDF"
                              "e der Matrix" +
                              loop_),
             "// Größe der Matrix" + loop_);
  }

  void decodesGbkComment() {
    const std::string comment =
        QByteArray::fromHex("bcc6cbe3c1bdb8f6cff2c1bfb5c4bacda3acb2a2b1a3b4e6bde1b9fb")
            .toStdString();
    QCOMPARE(importSourceText("// " + comment + loop_), "// 计算两个向量的和，并保存结果" + loop_);
  }

  void decodesUtf16SourceAndDocument() {
    for (const auto encoding : {QStringEncoder::Utf16LE, QStringEncoder::Utf16BE}) {
      const auto encode = [&](const std::string& text) {
        const QByteArray bytes =
            QStringEncoder(encoding, QStringEncoder::Flag::WriteBom)(QString::fromStdString(text));
        return bytes.toStdString();
      };
      QCOMPARE(importSourceText(encode("// 循环 µs" + loop_)), "// 循环 µs" + loop_);
      const std::string document =
          R"({"rafter": "document", "format": 1, "title": "Übung", "scene": {"machine": "sx-9"}})";
      QCOMPARE(importBytes(encode(document), "a.rafter").document.value().title, "Übung");
    }
  }

  // Prose with one to three multibyte characters is what statistical detection takes for Latin-1.
  void preservesValidUtf8() {
    const std::vector<std::string> contexts{
        "",
        loop_,
        "// This is the time of the function, and that is the end of the testing\n",
        "// Die Anzahl der Zeilen und der Spalten ist die Dimension der Matrix\n",
        "1;2;3\n4;5;6\n",
        "\x1B$B\x1B(B\x1B$B\x1B(B"};
    const std::vector<std::string> characters{"µ", "ß", "é", "–", "矩", "ж", "あ", "한", "😀"};
    std::mt19937 random(1);
    for (int trial = 0; trial < 2000; ++trial) {
      std::string text = contexts[random() % contexts.size()];
      for (auto count = random() % (trial % 4 == 0 ? 60 : 4); count > 0; --count)
        text += characters[random() % characters.size()];
      QCOMPARE(importSourceText(text), text);
    }
  }
};

RAFTER_TEST(EncodingTest)
#include "encoding_test.moc"
