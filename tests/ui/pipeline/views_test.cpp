#include "core/machine/presets.h"
#include "tests/support/test.h"
#include "ui/chart/export.h"
#include "ui/chart/paint/style_mapping.h"
#include "ui/pipeline/graph_view.h"
#include "ui/pipeline/loops_view.h"
#include "ui/pipeline/profile_editor.h"
#include "ui/pipeline/timeline_view.h"

#include <QComboBox>
#include <QSpinBox>
#include <QToolButton>
#include <QToolTip>

using namespace rafter;
using namespace rafter::ui;

class PipelineViewsTest : public QObject {
  Q_OBJECT

  static Document makeDocument(const char* kernel, const char* machine = defaultFpgaId) {
    Document document{.scene = {.machine = preset(machine).value()}};
    document.scene.addKernel(makeGalleryKernel(kernel).value());
    return document;
  }

  static bool waitForReport(const Session& session, PipelinePanel& view) {
    view.resize(700, 200);
    view.show();
    const bool becameIdle =
        QTest::qWaitFor([&] { return session.isIdle() && !view.isBusy(); }, 30'000);
    view.grab();
    return becameIdle && view.reportResult().report;
  }

  template <typename Widget> static Widget* findWidget(const QWidget& parent, const QString& name) {
    for (Widget* child : parent.findChildren<Widget*>())
      if (child->accessibleName() == name) return child;
    return nullptr;
  }

private slots:
  void doesNoWorkWhileHidden() {
    Session session(makeDocument("mirror"));
    LoopsView view(session);
    QTRY_VERIFY_WITH_TIMEOUT(session.isIdle(), 30'000);
    QVERIFY(!view.isBusy() && !view.reportResult().report);
    QVERIFY(waitForReport(session, view));
  }

  void hotspotsHighlightSource() {
    std::vector<SourceRange> highlightedRanges; // the view clears it as it goes
    Session session(makeDocument("mirror"));
    LoopsView view(session);
    QVERIFY(waitForReport(session, view));
    connect(&session, &Session::highlightRequested, &view,
            [&](const auto& ranges) { highlightedRanges = ranges; });
    auto* canvas = view.findChild<DrawingCanvas*>();
    const LoopEntry& loop = view.reportResult().report->loops.at(0);
    QTest::keyClick(canvas, Qt::Key_Down);
    QCOMPARE(highlightedRanges, std::vector{loop.range});
    const auto bar = std::ranges::find_if(canvas->hotspots(), [](const figure::Hotspot& hotspot) {
      return hotspot.text.starts_with("store");
    });
    QVERIFY(bar != canvas->hotspots().end());
    QTest::mouseClick(canvas, Qt::LeftButton, {}, toQPoint(bar->area.center()).toPoint());
    QCOMPARE(highlightedRanges, std::vector{loop.criticalPath.at(1).range});
  }

  void latencyEditAppliesAndUndoes() {
    Session session(makeDocument("mirror"));
    LoopsView view(session);
    QVERIFY(waitForReport(session, view));
    QTest::mouseClick(findWidget<QToolButton>(view, "Latencies…"), Qt::LeftButton);
    auto* load = findWidget<QSpinBox>(view, "Global load");
    load->selectAll();
    QTest::keyClicks(load, "36\r");
    QVERIFY(waitForReport(session, view));
    QCOMPARE(view.reportResult().report->loops.at(0).ii, 200);
    QCOMPARE(session.scene().machine.fpga->values.at("global_load").origin, "edited");
    session.undo();
    QCOMPARE(load->value(), 160);
  }

  void showsFpgaButtonOnOtherMachines() {
    Session session(makeDocument("mirror", "opteron-x2-textbook"));
    GraphView view(session);
    QVERIFY(waitForReport(session, view));
    QVERIFY(view.reportResult().report->usesDefaultProfile);
    QTest::mouseClick(findWidget<QToolButton>(view, "Switch to an FPGA"), Qt::LeftButton);
    QCOMPARE(session.scene().machine.id, defaultFpgaId);
  }

  void graphShowsSelectedLoop() {
    Session session(makeDocument("running_total"));
    GraphView view(session);
    QVERIFY(waitForReport(session, view));
    const auto exported = [&] {
      return renderSvg(makeGraphDrawing(session.scene(), session.results()), ExportPage{})
          .toStdString();
    };
    VERIFY_CONTAINS(exported(), "serial region");
    QTest::keyClick(findWidget<QComboBox>(view, "Loop shown"), Qt::Key_Down);
    VERIFY_CONTAINS(exported(), "Loop over col");
  }

  void timelineStepsPlaysAndTracksSizes() {
    Session session(makeDocument("running_total"));
    TimelineView view(session);
    QVERIFY(waitForReport(session, view));
    const auto stepThrice = [&] {
      for (int i = 0; i < 3; ++i)
        QTest::mouseClick(findWidget<QToolButton>(view, "Step forward"), Qt::LeftButton);
      return std::floor(view.cycle().value());
    };
    QVERIFY(!view.cycle());
    QCOMPARE(stepThrice(), 128); // cycle 0, then the first and the last start of the first row
    QTest::mouseClick(findWidget<QToolButton>(view, "Step back"), Qt::LeftButton);
    QCOMPARE(std::floor(*view.cycle()), 1);

    session.editSelectedKernel("Resize", [](Kernel& kernel) { kernel.sizes["n"] = 16; });
    QVERIFY(waitForReport(session, view));
    QCOMPARE(
        view.reportResult().report->findLoopWithDiagram(-1)->timeline.scheduled.batches.at(0).count,
        16);

    auto* play = findWidget<QToolButton>(view, "Play or pause");
    QTest::mouseClick(play, Qt::LeftButton);
    QTRY_VERIFY(view.cycle().value_or(1e9) > 10);
    view.hide();
    QCOMPARE(play->text(), "Play");
  }

  void concealedKernelHidesReport() {
    Session session(makeDocument("mirror"));
    QTRY_VERIFY_WITH_TIMEOUT(session.isIdle(), 30'000);
    const Scene& scene = session.scene();
    QVERIFY(renderSvg(makeLoopsDrawing(scene, session.results()), ExportPage{}).contains("II 324"));
    const Results hidden = redactKernelResult(session.results(), scene.selectedKernelId);
    for (const auto drawing : {makeLoopsDrawing, makeGraphDrawing, makeTimelineDrawing})
      QVERIFY(renderSvg(drawing(scene, hidden), ExportPage{}).contains("Hidden until"));
  }

  void rejectsLatencyThatIsNoIntegerInRange() {
    Session session(makeDocument("mirror"));
    LoopsView view(session);
    QVERIFY(waitForReport(session, view));
    QTest::mouseClick(findWidget<QToolButton>(view, "Latencies…"), Qt::LeftButton);
    auto* load = findWidget<QSpinBox>(view, "Global load");
    for (const QString text : {"1.5", "1,5", "12x", "-7", "99999999"}) {
      load->selectAll();
      QTest::keyClicks(load, text + '\r');
      QCOMPARE(load->text(), "160");
      VERIFY_CONTAINS(QToolTip::text().toStdString(), "“" + text.toStdString() + "” is not an");
      QVERIFY(!session.isModified());
    }
    load->selectAll();
    QTest::keyClicks(load, "2*18\r");
    QCOMPARE(session.scene().machine.fpga->values.at("global_load").value, 36);
  }
};

RAFTER_TEST(PipelineViewsTest)
#include "views_test.moc"
