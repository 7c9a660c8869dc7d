#include "core/base/number_format.h"
#include "tests/support/test.h"

using namespace rafter;

class NumberFormatTest : public QObject {
  Q_OBJECT

private slots:
  void formatsThreeSignificantDigits() {
    QCOMPARE(formatNumber(5.0 / 24), "0.208");
    QCOMPARE(formatNumber(16), "16");
    QCOMPARE(formatNumber(2142.3), "2142");
    QCOMPARE(formatNumber(64479), "64\u00a0479");
    QCOMPARE(formatNumber(1.2e15), "1.2e15");
    QCOMPARE(formatCapacity(96000), "93.8 KiB");
    QCOMPARE(formatBytes(480e6), "480 MB");
    QCOMPARE(formatSeconds(0.0072), "7.2 ms");
    QCOMPARE(formatSeconds(0.16), "0.16 s");
    QCOMPARE(formatPercent(0.9737), "97.4%");
  }

  void parsesCommonNotations() {
    for (const char* quarter : {"0.25", "0,25", "1/4", " 1 / 4 ", "2^-2", "2.5e-1", "0,250"})
      QCOMPARE(parseNumber(quarter), 0.25);
    for (const char* size : {"4000", "4,000", "4e3"}) QCOMPARE(parseInteger(size), 4000);
  }

  void rejectsAmbiguousNumbers() {
    for (const char* text : {"", "1,000", "1/0", "nan", "4 apples"}) QVERIFY(!parseNumber(text));
    for (const char* text : {"4.000", "1e30", "1.5"}) QVERIFY(!parseInteger(text));
  }
};

RAFTER_TEST(NumberFormatTest)
#include "number_format_test.moc"
