#include "core/figure/axes.h"
#include "tests/support/test.h"

#include <limits>

using namespace rafter;
using namespace rafter::figure;

class AxesTest : public QObject {
  Q_OBJECT

  static QString formatTickLabels(double low, double high, bool decades, double maxSteps) {
    QStringList texts;
    for (const double value : computeTicks(low, high, decades, maxSteps).values)
      texts << QString::fromStdString(formatTick(value, decades));
    return texts.join(' ');
  }

private slots:
  void formatsTicksAsFractionsAndPowers() {
    QCOMPARE(formatTickLabels(1.0 / 8, 4, false, 10), "1/8 1/4 1/2 1 2 4");
    QCOMPARE(formatTickLabels(1.0 / 16, 256, false, 6), "1/16 1/4 1 4 16 64 256");
    QCOMPARE(formatTickLabels(0x1p16, 0x1p22, false, 3), "65\u00a0536 2¹⁸ 2²⁰ 2²²");
    QCOMPARE(formatTickLabels(0.01, 1000, true, 10), "0.01 0.1 1 10 100 1000");
    QCOMPARE(formatTickLabels(1e-5, 1e-3, true, 10), "10⁻⁵ 10⁻⁴ 0.001");
  }

  void narrowRangeHasTicks() { QCOMPARE(formatTickLabels(1.5, 8, true, 10), "2 5"); }

  void clampsInvalidAxisRanges() {
    constexpr double infinite = std::numeric_limits<double>::infinity();
    const std::array edgeValues{0.0, -1.0, infinite, -infinite, std::nan(""), 1e-320, 1e308, 3.0};
    for (const double one : edgeValues)
      for (const double other : edgeValues) {
        const AxisRanges axes = clampAxisRanges({one, other, other, one});
        QVERIFY(axes.left > 1e-31 && axes.right < 1e31 && axes.right > 3.99 * axes.left);
        QVERIFY(axes.bottom > 1e-31 && axes.top < 1e31 && axes.top > 3.99 * axes.bottom);
      }
  }

  void zoomPreservesFixedPoint() {
    const Rect plot{50, 10, 650, 410};
    const AxisRanges axes{1.0 / 16, 16, 1, 256};
    const PixelPoint before = Projection(axes, plot).toPixel({0.25, 4});
    QCOMPARE(before.x, 200.0);
    QCOMPARE(before.y, 310.0);
    const AxisRanges closer = zoomAxes(axes, {0.25, 4}, 2);
    QCOMPARE(closer.right / closer.left, 16.0);
    QVERIFY(length(Projection(closer, plot).toPixel({0.25, 4}) - before) < 1e-6);
  }
};

RAFTER_TEST(AxesTest)
#include "axes_test.moc"
