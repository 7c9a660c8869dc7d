#include "core/figure/table.h"
#include "core/formats/import.h"
#include "core/machine/presets.h"
#include "tests/support/test.h"

using namespace rafter;

namespace {

// "name@level intensity gflops" for each point, and then each warning.
QString describeImportedPoints(const QByteArray& text) {
  const ImportResult imported = importBytes(text.toStdString(), "points.csv");
  QStringList lines;
  for (const ImportedPoint& point : *imported.pointSets.at(0).points)
    lines << QString("%1@%2 %3 %4")
                 .arg(point.name.c_str(), getLevelName(point.level))
                 .arg(point.intensity, 0, 'g', 9)
                 .arg(point.gflops, 0, 'g', 9);
  for (const Diagnostic& warning : imported.warnings) lines << formatDiagnostic(warning).c_str();
  return lines.join(" | ");
}

} // namespace

class PointsTest : public QObject {
  Q_OBJECT

private slots:
  void readsSizeColumn() {
    const auto importSet = [](const char* text) {
      return importBytes(text, "points.csv").pointSets.at(0);
    };
    const PointSet sized =
        importSet("threads;Matrix size;Kernel;AI;GFLOP/s\n4;1,024;ijk;0,25;1,5\n4;large;ijk;1;2\n");
    QCOMPARE(sized.parameter, "Matrix size");
    QCOMPARE(sized.points->at(0).value, 1024);
    QVERIFY(!sized.points->at(1).value);
    QCOMPARE(importSet("num_threads,version,AI,GFLOP/s\n2,ijk,1,2\n").points->at(0).name, "ijk");
    const PointSet unnamed = importSet("n,AI,GFLOP/s\n64,1,2\n");
    QCOMPARE(unnamed.points->at(0).name, "64");
    QCOMPARE(unnamed.parameter, "");
  }

  void parsesEquivalentTableVariants_data() {
    QTest::addColumn<QByteArray>("text");
    const auto row = [](const char* name, const char* text) {
      QTest::newRow(name) << QByteArray(text);
    };
    row("clean", "Name,Intensity,GFLOP/s\nA,0.25,1250.5\nB,1.125,8\n");
    row("no last break", "Name,Intensity,GFLOP/s\nA,0.25,1250.5\nB,1.125,8");
    row("German", "\xEF\xBB\xBFName;Intensity;GFLOP/s\r\nA;0,25;1.250,5\r\nB;1,125;8\r\n");
    row("French", "Name;Intensity;GFLOP/s\rA;0,25;1\u202f250,5\rB;1,125;8\r");
    row("quoted commas", "Name,Intensity,GFLOP/s\nA,\"0,25\",\"1250,5\"\nB,\"1,125\",8\n");
    row("thousands", "Name,Intensity,GFLOP/s\nA,0.25,\"1,250.5\"\nB,1.125,8\n");
    row("tabs", "Name\tIntensity\tGFLOP/s\nA\t0.25\t1250.5\nB\t1.125\t8\n");
    row("order and case", "gflops,AI,Remark,KERNEL\n1250.5,0.25,x,A\n8,1.125,y,B\n");
    row("title and gaps",
        "Results, week 3\n\n,,\nName,OI,GFLOP/s\n\nA,0.25,1250.5\n,,\nB,1.125,8\n");
    row("margin", ",Name,Intensity,GFLOP/s,\n,A,0.25,1250.5,\n,B,1.125,8,\n");
    row("spaces", " Name , Intensity , GFLOP/s \n A , 0.25 , 1250.5 \n B , 1.125 , 8 \n");
    row("wide brackets",
        "Name,AI\uff08flop/B\uff09,Perf\uff08GF/s\uff09\nA,0.25,1250.5\nB,1.125,8\n");
    row("header twice", "Name,AI,GF/s\nA,0.25,1250.5\nName,AI,GF/s\nB,1.125,8\n");
    row("wrapped header",
        "Name,\"Intensity\n(flop/B)\",Perf [TFLOP/s]\nA,1/4,1.2505\nB,9/8,8E-3\n");
    row("balance", "Name,Balance (bytes per flop),mflop_per_s\nA,4,1250500\nB,8/9,8000\n");
    row("units in cells", "Name,Intensity,Performance\nA,0.25,1.2505 TFLOP/s\nB,1.125,8 GFLOP/s\n");
    row("counts", "Name,Flops,Bytes,Seconds\nA,2501e9,10004e9,2\nB,9e9,8e9,1.125\n");
    row("scaled counts",
        "Name,GFLOP,Traffic (MB),Time [ms]\nA,2501,10004000,2000\nB,9,8000,1125\n");
    row("bandwidth", "Name,GFLOP/s,GB/s\nA,1250.5,5002\nB,8,64/9\n");
  }

  void parsesEquivalentTableVariants() {
    QFETCH(QByteArray, text);
    QCOMPARE(describeImportedPoints(text), "A@DRAM 0.25 1250.5 | B@DRAM 1.125 8");
  }

  void readsFixtureAndSampleExactly() {
    const ImportResult own =
        importFile(test::getSourcePath("tests/core/formats/fixtures/points.csv"));
    QVERIFY(own.pointSets.at(0).points->at(2) ==
            ImportedPoint({"Product, blocked", MemoryLevel::Dram, 4.5, 1480.5}));
    const auto sample = test::findSamplePath("samples/points.csv");
    if (!sample) QSKIP("RAFTER_SAMPLES is not set");
    const std::vector<ImportedPoint> points = *importFile(*sample).pointSets.at(0).points;
    QCOMPARE(points.size(), 4U);
    QCOMPARE(points[0].name, "Triad");
    QCOMPARE(points[0].intensity, 0.0625);
    QCOMPARE(points[3].gflops, 14.8);
  }

  void readsLevelFromColumnOrHeader() {
    QCOMPARE(describeImportedPoints("Name,Level,AI,GFLOP/s\nA,l2,1,2\nB,,3,4\n"),
             "A@L2 1 2 | B@DRAM 3 4");
    QCOMPARE(describeImportedPoints("Name,AI L1,AI HBM,GFLOP/s\nA,1,2,3\n"),
             "A@L1 1 3 | A@DRAM 2 3");
  }

  void reportsEverySkippedRow() {
    const QString read =
        describeImportedPoints("Name,AI,GFLOP/s\n\"A\na\",1,2\nB,0,2\nC,n/a,2\nD,,\nE,,\nF,-1,2\n");
    VERIFY_CONTAINS(read.toStdString(), "A a@DRAM 1 2 | points.csv:4");
    VERIFY_CONTAINS(read.toStdString(),
                    "2 rows were skipped (lines 4, 8): its \"AI\" is not above 0");
    VERIFY_CONTAINS(read.toStdString(), "this row was skipped: its \"AI\" is not a number");
    VERIFY_CONTAINS(read.toStdString(), "(lines 6-7): its \"GFLOP/s\" is empty");
  }

  void skipsTotalRow() {
    VERIFY_CONTAINS(describeImportedPoints("Name,AI,GFLOP/s\nA,1,2\nTotal,1,2\n").toStdString(),
                    "A@DRAM 1 2 | points.csv:3: warning: this row was skipped");
  }

  void warnsAboutAssumedUnitsAndColumns() {
    VERIFY_CONTAINS(describeImportedPoints("Name,AI,Performance\nA,1,2\n").toStdString(),
                    "read as GFLOP/s");
    const ImportResult pasted = importPastedCells("A\t0,5\t2\nB\t1\t3");
    QCOMPARE(pasted.pointSets.at(0).points->size(), 2U);
    QCOMPARE(pasted.pointSets.at(0).points->at(0).intensity, 0.5);
    VERIFY_CONTAINS(pasted.warnings.at(0).message, "no header");
  }

  void rejectsAmbiguousOrMalformedTable_data() {
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<QByteArray>("message");
    const auto row = [](const char* message, const QByteArray& text) {
      QTest::newRow(message) << text << QByteArray(message);
    };
    row(":3: \"1.250\" could mean 1250 or 1.25", "Name;AI;GFLOP/s\nA;1;2\nB;2;1.250\n");
    row(":2: \"1,250\" could mean", "Name,AI,GFLOP/s\nA,1,\"1,250\"\n");
    row(":2: this row has 5 cells", "Name,AI,GFLOP/s\nA,0,25,1,5\n");
    row("either \"Arithmetic intensity\" or", "Name,Arithmetic intensity,OI,GFLOP/s\nA,1,2,3\n");
    row("a count or a rate", "Name,GFLOPS,GB,Seconds\nA,1,2,3\n");
    row("no table of points", "Name,AI,Performance (flop/cycle)\nA,1,2\n");
    row(":3: the file ends in the middle", "Name,AI,GFLOP/s\nA,1,2\nB,1");
    row(":2: a quotation mark in this row is never closed", "Name,AI,GFLOP/s\n\"A,1,2\nB,1,2\n");
    row("includes the next row", "Name,AI,GFLOP/s\n\"A,1,2\n\"B\",1,2\nC,1,2\n");
    row("no rows under the header", "Name,AI,GFLOP/s\n");
    row("the file is empty", " \n");
    row("workbook", "PK\x03\x04...");
    row("not text", QByteArray("\x7F"
                               "ELF\2\1\1\0\0\0\0",
                               11));
    row("not a Rafter document", "{\"name\": 1}");
    row("more than 16\u00a0384 cells", "Name,AI,GFLOP/s\nA" + QByteArray(20'000, ','));
  }

  void rejectsAmbiguousOrMalformedTable() {
    QFETCH(QByteArray, text);
    QFETCH(QByteArray, message);
    VERIFY_CONTAINS(test::captureErrorMessage([&] { describeImportedPoints(text); }),
                    message.toStdString());
  }

  void readsOldExportAndHeaderlessCells() {
    const auto fixtures = test::getSourcePath("tests/core/formats/fixtures");
    const Machine machine = importFile(fixtures / "chart_export.csv").machines.at(0);
    QCOMPARE(machine.compute.at(0).gflops, 172.8);
    QCOMPARE(machine.bandwidth.at(0).gbs, 43.77);
    QCOMPARE(importFile(fixtures / "cells.tsv").pointSets.at(0).points->at(1).gflops, 20);
  }

  void roundTripsCsvExport() {
    const std::vector<ImportedPoint> points{
        {"=1+1", MemoryLevel::Dram, 0.333333333333333, 1.25, 0.5},
        {"<b>a, \"b\"</b>", MemoryLevel::Dram, 1234.567, 2.125}};
    Scene scene{.machine = *preset("opteron-x2"),
                .pointSets = {{"set", std::make_shared<const std::vector<ImportedPoint>>(points)}}};
    scene.view.ceilings = true;
    const std::string csv = figure::exportPlottedCsv(scene, {});
    ImportResult imported = importBytes(csv, "chart.csv");
    QVERIFY(imported.warnings.empty());
    QVERIFY(*imported.pointSets.at(0).points == points);

    Scene again{.view = scene.view};
    addToScene(again, std::move(imported));
    QCOMPARE(figure::exportPlottedCsv(again, {}), csv);
  }
};

RAFTER_TEST(PointsTest)
#include "points_test.moc"
