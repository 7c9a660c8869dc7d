#include "tests/core/figure/scenes.h"
#include "tests/support/test.h"
#include "ui/chart/animation_setting.h"
#include "ui/chart/paint/style_mapping.h"
#include "ui/chart/roofline_view.h"
#include "ui/chart/view_actions.h"

#include <QAbstractButton>
#include <QApplication>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>

using namespace rafter;
using namespace rafter::test;

namespace {

// The textbook machine, with kernels at 1/4 and 4 flop/byte.
struct ChartFixture {
  Session session{
      {makeTextbookScene({makeKernelAtIntensity("Low", 0.25), makeKernelAtIntensity("High", 4)})}};
  ui::RooflineView view{session};

  ChartFixture() {
    ui::setAnimationEnabled(false);
    view.resize(900, 600);
    view.show();
    view.activateWindow();
    if (!QTest::qWaitForWindowActive(&view)) qFatal("the chart was not shown");
  }

  const Scene& scene() const { return session.scene(); }
  QPoint mapToPixel(double intensity, double gflops) const {
    return view.mapToWidget({intensity, gflops}).toPoint();
  }
  const Analysis& analysis(int id) const { return *session.results().at(id).analysis; }

  QPoint getLabelCenter(const std::string& key) const {
    return ui::toQPoint(
               std::ranges::find(view.shownDisplayList().labels, key, &figure::TextLabel::key)
                   ->box.center)
        .toPoint();
  }

  void drag(QPoint from, QPoint to, Qt::KeyboardModifiers keys = {}) {
    QTest::mousePress(&view, Qt::LeftButton, keys, from);
    for (int step = 1; step <= 4; ++step) QTest::mouseMove(&view, from + (to - from) * step / 4);
    QTest::mouseRelease(&view, Qt::LeftButton, keys, to);
  }
};

QAction* findAction(const QList<QAction*>& actions, const QString& text) {
  for (QAction* action : actions) {
    if (action->text().remove('&') == text) return action;
    if (action->menu() == nullptr) continue;
    if (QAction* inside = findAction(action->menu()->actions(), text)) return inside;
  }
  return nullptr;
}

class PaintCounter : public QObject {
public:
  int paints = 0;

protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    paints += event->type() == QEvent::Paint ? 1 : 0;
    return false;
  }
};

} // namespace

class RooflineViewTest : public QObject {
  Q_OBJECT

private slots:
  // The background is not filled below the shaded regions.
  void paintsEveryPixel() {
    ChartFixture chart;
    const QRgb unpainted = qRgb(255, 0, 255);
    for (const double ratio : {1.0, 1.25, 2.0}) {
      chart.session.editScene("Axes", [](Scene& scene) { scene.view.bytesPerFlop ^= true; });
      QVERIFY(!chart.view.shownDisplayList().regions.empty());
      QImage image(chart.view.size() * ratio, QImage::Format_RGB32);
      image.setDevicePixelRatio(ratio);
      image.fill(unpainted);
      chart.view.render(&image, {}, {}, QWidget::DrawChildren);
      int unpaintedCount = 0;
      for (int y = 0; y < image.height(); ++y)
        for (int x = 0; x < image.width(); ++x)
          unpaintedCount += image.pixel(x, y) == unpainted ? 1 : 0;
      QCOMPARE(unpaintedCount, 0);
    }
  }

  void draggingKernelPastRidgeChangesBound() {
    ChartFixture chart;
    chart.drag(chart.mapToPixel(0.25, 4), chart.mapToPixel(2, 4));
    QCOMPARE(chart.scene().selectedKernelId, 1);
    QCOMPARE(chart.analysis(1).intensity[MemoryLevel::Dram].value(), 2.0);
    QCOMPARE(chart.analysis(1).bound.kind, Bound::Kind::Compute);
    chart.session.undo();
    QCOMPARE(chart.analysis(1).bound.kind, Bound::Kind::Bandwidth);
    QVERIFY(chart.session.undoText().isEmpty());
  }

  void draggingRoofEditsMachine() {
    ChartFixture chart;
    chart.drag(chart.mapToPixel(0.125, 2), chart.mapToPixel(0.125, 4));
    QCOMPARE(chart.analysis(1).bound.gflops.value(), 8.0);
    QVERIFY(chart.scene().machine.isEdited && !chart.scene().baseline->isEdited);
    chart.drag(chart.mapToPixel(2, 16), chart.mapToPixel(2, 8));
    QCOMPARE(chart.analysis(2).bound.gflops.value(), 8.0);
    chart.session.undo();
    chart.session.undo();
    QVERIFY(!chart.scene().machine.isEdited && !chart.scene().baseline);
  }

  void draggedLabelKeepsPosition() {
    ChartFixture chart;
    const QPoint target = chart.mapToPixel(2, 3);
    chart.drag(chart.getLabelCenter("kernel 1"), target);
    QVERIFY((chart.getLabelCenter("kernel 1") - target).manhattanLength() <= 2);
    QCOMPARE(chart.analysis(1).intensity[MemoryLevel::Dram].value(), 0.25);
  }

  void doubleClickAddsKernel() {
    ChartFixture chart;
    QTest::mouseDClick(&chart.view, Qt::LeftButton, {}, chart.mapToPixel(0.5, 2));
    QCOMPARE(chart.analysis(3).bound.gflops.value(), 8.0);
  }

  void dropAddsGalleryKernel() {
    ChartFixture chart;
    QMimeData mimeData;
    mimeData.setData("application/x-rafter-kernel", "triad");
    QDragEnterEvent enter({300, 300}, Qt::CopyAction, &mimeData, Qt::LeftButton, {});
    QDropEvent drop(QPointF(300, 300), Qt::CopyAction, &mimeData, Qt::LeftButton, {});
    QApplication::sendEvent(&chart.view, &enter);
    QApplication::sendEvent(&chart.view, &drop);
    QCOMPARE(chart.scene().kernels.back().name, makeGalleryKernel("triad")->name);
  }

  void supportsPanZoomAndFit() {
    ChartFixture chart;
    const AxisRanges fitted = chart.view.shownFigure().axes;
    chart.drag(chart.mapToPixel(4, 4), chart.mapToPixel(2, 4));
    VERIFY_WITHIN(chart.scene().view.axes->left, 2 * fitted.left, 0.02);
    const QPoint pointer = chart.mapToPixel(1, 4);
    QWheelEvent wheel(pointer, pointer, {}, {0, 240}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&chart.view, &wheel);
    QVERIFY(chart.scene().view.axes->top < fitted.top);
    QVERIFY((chart.mapToPixel(1, 4) - pointer).manhattanLength() <= 2);
    QTest::keyClick(&chart.view, Qt::Key_0);
    QCOMPARE(chart.view.shownFigure().axes, fitted);
  }

  void touchpadScrollPans() {
    ChartFixture chart;
    const QPoint before = chart.mapToPixel(1, 4);
    QWheelEvent swipe(before, before, {30, -20}, {90, -60}, {}, {}, Qt::ScrollUpdate, false);
    QApplication::sendEvent(&chart.view, &swipe);
    QCOMPARE(chart.mapToPixel(1, 4), before + QPoint(30, -20));
  }

  void keyboardEditsKernelsAndRoofs() {
    ChartFixture chart;
    QTest::keyClick(&chart.view, Qt::Key_Comma);
    for (int i = 0; i < 4; ++i) QTest::keyClick(&chart.view, Qt::Key_Right, Qt::ShiftModifier);
    QCOMPARE(chart.analysis(1).intensity[MemoryLevel::Dram].value(), 0.5);
    for (int i = 0; i < 4; ++i) QTest::keyClick(&chart.view, Qt::Key_Up, Qt::ControlModifier);
    QCOMPARE(chart.analysis(2).bound.gflops.value(), 32.0);
    QTest::keyClick(&chart.view, Qt::Key_Delete);
    QVERIFY(chart.scene().findKernel(1) == nullptr);
  }

  void addsMovesAndRemovesNote() {
    ChartFixture chart;
    QTest::keyClick(&chart.view, Qt::Key_N);
    QTest::keyClicks(QApplication::focusWidget(), "<b>a & b</b>");
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
    QCOMPARE(chart.scene().view.notes.at(0).text, "<b>a & b</b>");
    chart.drag(chart.getLabelCenter("note 0"), chart.mapToPixel(4, 2));
    VERIFY_WITHIN(chart.scene().view.notes[0].intensity, 4, 0.02);
    QTest::mouseDClick(&chart.view, Qt::LeftButton, {}, chart.getLabelCenter("note 0"));
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Backspace);
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
    QVERIFY(chart.scene().view.notes.empty());
  }

  void shiftDragDrawsArrow() {
    ChartFixture chart;
    chart.drag(chart.mapToPixel(0.25, 4), chart.mapToPixel(4, 16), Qt::ShiftModifier);
    QCOMPARE(chart.scene().view.arrows, (std::vector<KernelArrow>{{1, 2}}));
    QCOMPARE(chart.view.shownFigure().links.back().label.at(0), "4×");
  }

  void clickSetsGuessWhileConcealed() {
    ChartFixture chart;
    chart.session.editScene("Ask", [](Scene& scene) {
      scene.view.concealedKernelId = 2;
      scene.view.acceptsGuess = true;
    });
    chart.session.markSaved();
    QVERIFY(chart.view.shownFigure().findPrimaryMarker(2) == nullptr);
    QTest::mouseClick(&chart.view, Qt::LeftButton, {}, chart.mapToPixel(2, 8));
    QCOMPARE(chart.scene().view.guess->intensity, 2.0);
    QCOMPARE(chart.scene().view.guess->gflops, 8.0);
    QVERIFY(!chart.session.isModified());
  }

  void stopsRepaintingAfterAnimation() {
    ChartFixture chart;
    ui::setAnimationEnabled(true);
    const auto getMarkerX = [&] { return chart.view.shownDisplayList().glyphs.front().position.x; };
    const double start = getMarkerX();
    chart.session.editScene("Move", [](Scene& scene) {
      scene.kernels[0].definition = makeKernelAtIntensity("", 1).definition;
    });
    QCOMPARE(getMarkerX(), start);
    QTRY_COMPARE(getMarkerX(), chart.view.mapToWidget({1, 16}).x());
    QTest::qWait(50);
    PaintCounter counter;
    chart.view.installEventFilter(&counter);
    QTest::qWait(200);
    QCOMPARE(counter.paints, 0);
  }

  void pinchZoomsAroundGestureCenter() {
    ChartFixture chart;
    const QPoint fingers = chart.mapToPixel(4, 8);
    const AxisRanges before = chart.view.shownFigure().axes;
    QNativeGestureEvent pinch(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2,
                              fingers, fingers, fingers, 0.3, {});
    QCoreApplication::sendEvent(&chart.view, &pinch);
    const AxisRanges after = chart.view.shownFigure().axes;
    QVERIFY(after.right / after.left < before.right / before.left / 2);
    QVERIFY((chart.mapToPixel(4, 8) - fingers).manhattanLength() < 12);
  }

  void escapeClearsSelection() {
    ChartFixture chart;
    QCOMPARE(chart.scene().selectedKernelId, 2);
    QTest::keyClick(&chart.view, Qt::Key_Escape);
    QCOMPARE(chart.view.shownFigure().selectedKernelId, 0);
  }

  void altArrowShowsReadout() {
    ChartFixture chart;
    const QImage plain = chart.view.grab().toImage();
    QTest::keyClick(&chart.view, Qt::Key_Right, Qt::AltModifier);
    QVERIFY(chart.view.grab().toImage() != plain);
    QVERIFY(chart.session.undoText().isEmpty());
  }

  void sizeChangeDrawsTrail() {
    ChartFixture chart;
    chart.session.editScene("Stencil", [](Scene& scene) {
      scene.setMachine(*preset("xeon-e5-2680"));
      scene.addKernel(*makeGalleryKernel("five_point"));
      scene.kernels.back().options.method = TrafficMethod::Model;
    });
    for (const std::int64_t cols : {20'000, 20'000'000}) {
      chart.session.editSelectedKernel("Size",
                                       [cols](Kernel& kernel) { kernel.sizes["cols"] = cols; });
      QTRY_VERIFY_WITH_TIMEOUT(chart.session.isIdle(), 30'000);
      chart.view.grab();
    }
    const std::vector<figure::DataPoint> trail = chart.view.shownFigure().trail;
    QCOMPARE(trail.size(), 2U);
    VERIFY_WITHIN(trail[0].x, 5.0 / 12, 0.01);
    VERIFY_WITHIN(trail[1].x, 5.0 / 20, 0.01);
    chart.session.selectKernel(1);
    QVERIFY(chart.view.shownFigure().trail.empty());
  }

  void menuActionsReflectUndo() {
    ChartFixture chart;
    const QList<QAction*> actions = ui::createViewActions(chart.session, &chart.view);
    findAction(actions, "Dark")->trigger();
    findAction(actions, "byte/flop")->trigger();
    QCOMPARE(chart.view.grab().toImage().pixelColor(2, 300), ui::makeStyle(Theme::Dark).baseColor);
    VERIFY_CONTAINS(chart.view.shownFigure().xTitle, "byte/flop");
    chart.session.undo();
    QVERIFY(findAction(actions, "flop/byte")->isChecked() &&
            findAction(actions, "Dark")->isChecked());
  }

  void doubleClickEditsAxisTitle() {
    ChartFixture chart;
    const auto& labels = chart.view.shownDisplayList().frameLabels;
    const auto title = std::ranges::find(labels, figure::HitTarget{figure::HitTarget::Kind::XTitle},
                                         &figure::TextLabel::target);
    QTest::mouseDClick(&chart.view, Qt::LeftButton, {}, ui::toQPoint(title->box.center).toPoint());
    QTRY_VERIFY(qobject_cast<QLineEdit*>(QApplication::focusWidget()));
    QTest::keyClicks(QApplication::focusWidget(), "Rechendichte");
    QCOMPARE(chart.view.shownFigure().xTitle, "Rechendichte (flop/byte)");
  }

  void controlsAreAccessibleAndFocusable() {
    ChartFixture chart;
    const auto buttons = chart.view.findChildren<QAbstractButton*>();
    QCOMPARE(buttons.size(), 4);
    for (const QAbstractButton* button : buttons)
      QVERIFY(!button->accessibleName().isEmpty() && (button->focusPolicy() & Qt::TabFocus) != 0);
    chart.view.grab();
    VERIFY_CONTAINS(chart.view.accessibleDescription().toStdString(), "High: 16 GFLOP/s");
  }
};

RAFTER_TEST(RooflineViewTest)
#include "roofline_view_test.moc"
