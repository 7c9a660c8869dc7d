#include "core/machine/presets.h"
#include "tests/support/test.h"
#include "ui/caches/cache_walk_view.h"
#include "ui/caches/caches_view.h"
#include "ui/caches/sweep_view.h"

using namespace rafter;
using namespace rafter::ui;

namespace {

Document makeStencilDocument() {
  Document document;
  document.scene.setMachine(preset("xeon-e5-2680").value());
  document.scene.threads = 1;
  Kernel kernel = makeGalleryKernel("five_point").value();
  kernel.sizes = {{"rows", 4000}, {"cols", 6000}};
  document.scene.addKernel(std::move(kernel));
  return document;
}

QString getDrawingDescription(const QWidget& view) {
  for (const QWidget* child : view.findChildren<QWidget*>())
    if (dynamic_cast<const DrawingWidget*>(child) != nullptr) return child->accessibleDescription();
  return {};
}

template <typename Control> Control* findControl(const QWidget& view, const QString& name) {
  const auto all = view.findChildren<Control*>();
  const auto found = std::ranges::find(all, name, &QWidget::accessibleName);
  return found == all.end() ? nullptr : *found;
}

QImage renderTestImage(const Drawing& drawing) {
  QImage image(700, 220, QImage::Format_RGB32);
  image.fill(Qt::white);
  QPainter painter(&image);
  drawing(painter, image.rect(), makeStyle(Theme::Light));
  return image;
}

} // namespace

class CacheViewsTest : public QObject {
  Q_OBJECT

private slots:
  void barsUpdateWithKernel() {
    Session session(makeStencilDocument());
    CachesView view(session);
    view.show();
    QTRY_VERIFY(getDrawingDescription(view).contains("L1 ↔ L2: 20 B; 3 rows of now"));
    QVERIFY(getDrawingDescription(view).contains("next: 4 B write-allocate, 4 B written"));
    session.editSelectedKernel("Stream",
                               [](Kernel& kernel) { kernel.options.streamingStores = true; });
    QTRY_VERIFY(getDrawingDescription(view).contains("L1 ↔ L2: 16 B"));
    session.editSelectedKernel("Numbers", [](Kernel& kernel) {
      kernel.definition = NumericKernel{.intensity = {{1, 1, 1, 1}}};
    });
    QTRY_VERIFY(getDrawingDescription(view).isEmpty());
  }

  void walkSupportsStepPlayAndResize() {
    Session session(makeStencilDocument());
    CacheWalkView view(session);
    view.show();
    QTRY_VERIFY(getDrawingDescription(view).contains(" of 176"));
    auto* position = findControl<QSlider>(view, "Animation position");
    QTest::keyClick(position, Qt::Key_Home);
    QVERIFY(getDrawingDescription(view).startsWith("Step 1 of 176: fetches now[1][1] from DRAM"));
    QTest::mouseClick(findControl<QPushButton>(view, "Step"), Qt::LeftButton);
    QCOMPARE(getDrawingDescription(view), "Step 2 of 176: every access hits L1");

    QTest::mouseClick(findControl<QPushButton>(view, "Play"), Qt::LeftButton);
    QTRY_VERIFY(position->value() > 2);
    view.hide();
    QVERIFY(findControl<QPushButton>(view, "Play") != nullptr);
    view.show();
    QTest::keyClick(findControl<QSpinBox>(view, "Grid width"), Qt::Key_Up);
    QTRY_VERIFY(getDrawingDescription(view).contains(" of 208"));
  }

  void sweepUsesSelectedSize() {
    Session session(makeStencilDocument());
    SweepView view(session);
    QTRY_VERIFY(session.isIdle());
    QVERIFY(!view.sweep());
    view.show();
    QTRY_VERIFY(getDrawingDescription(view).contains("Beyond cols = 2048: rows overflow L1"));
    QTest::keyClick(findControl<QComboBox>(view, "Size to sweep"), Qt::Key_Up);
    QCOMPARE(session.scene().view.sweepSize, "rows");
    QTRY_VERIFY(view.sweep() && view.sweep()->size == "rows");
    session.undo();
    QTRY_VERIFY(view.sweep() && view.sweep()->size == "cols");
  }

  void drawingsHideConcealedResult() {
    Session session(makeStencilDocument());
    QTRY_VERIFY(session.isIdle());
    const QImage hidden = renderTestImage(makeMessageDrawing("Hidden until you have answered."));
    for (const auto drawing : {makeCachesDrawing, makeCacheWalkDrawing, makeSweepDrawing}) {
      QCOMPARE(renderTestImage(
                   drawing(session.scene(), redactKernelResult(session.results(),
                                                               session.scene().selectedKernelId))),
               hidden);
      QVERIFY(renderTestImage(drawing(session.scene(), session.results())) != hidden);
    }
  }
};

RAFTER_TEST(CacheViewsTest)
#include "cache_views_test.moc"
