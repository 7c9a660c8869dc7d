#include "tests/core/traffic/kernels.h"

using namespace rafter;
using namespace rafter::test;

// Against traces of the compiled kernels through a plain LRU simulator.
class ReferenceTrafficTest : public QObject {
  Q_OBJECT

private slots:
  void matchesReferenceTraces_data() {
    const auto path = findSamplePath("data/traffic.tsv");
    if (!path) QSKIP("RAFTER_SAMPLES is not set");
    QTest::addColumn<QStringList>("row");
    const QStringList lines =
        QString::fromStdString(readFile(*path, maxSourceBytes)).split('\n', Qt::SkipEmptyParts);
    for (const QString& line : lines.mid(1))
      QTest::newRow(qPrintable(line.section('\t', 0, 1))) << line.split('\t');
  }

  void matchesReferenceTraces() {
    QFETCH(const QStringList, row);
    NamedSizes sizes;
    for (const QString& size : row[1].split(' '))
      sizes[size.section('=', 0, 0).toStdString()] = size.section('=', 1).toLongLong();
    const LoopNest nest = parseFixtureKernel(row[0].toStdString());
    for (const auto& [method, tolerance] :
         {std::pair{TrafficMethod::Sampled, 0.05}, {TrafficMethod::Full, 0.01}}) {
      const Analysis analysis = analyze(nest, sizes, {.method = method}, makeSandyBridge(), 1);
      for (int level = 1; level <= 3; ++level)
        VERIFY_WITHIN(getLevelBytes(analysis, allLevels[level]), row[level + 1].toDouble(),
                      tolerance);
    }
  }
};

RAFTER_TEST(ReferenceTrafficTest)
#include "reference_test.moc"
