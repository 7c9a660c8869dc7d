#include "ui/pipeline/pipeline_panel.h"

#include "core/base/message.h"
#include "core/machine/presets.h"
#include "ui/pipeline/profile_editor.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QComboBox>

namespace rafter::ui {

PipelinePanel::PipelinePanel(Session& session, const QString& name, QWidget* parent)
    : DetailPage(session, parent), canvas_(new DrawingCanvas(name, this)) {
  connect(canvas_, &DrawingCanvas::rangesHovered, &session, &Session::highlightRequested);
  connect(canvas_, &DrawingCanvas::loopActivated, this, &PipelinePanel::selectLoop);
  connect(&worker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    reportResult_ = {.message =
                         translateMessage("pipeline.no-report", {{"reason", diagnostic.message}})};
    showReport();
  });
}

void PipelinePanel::buildLayout(QWidget* body, bool withLoopPicker,
                                const std::vector<QWidget*>& controls) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(1);
  column->addWidget(body, 1);
  auto* bar = new QHBoxLayout;
  column->addLayout(bar);
  bar->setSpacing(4);
  if (withLoopPicker) {
    picker_ = new QComboBox;
    picker_->setAccessibleName(translateLabel("pipeline.loop"));
    picker_->setStyleSheet("QComboBox { padding: 1px 8px; }");
    picker_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(picker_, &QComboBox::activated, this,
            [this] { selectLoop(picker_->currentData().toInt()); });
    bar->addWidget(picker_);
  }
  for (QWidget* control : controls) bar->addWidget(control);
  if (controls.empty()) bar->addStretch();

  useFpgaButton_ = makeToolButton(translateLabel("pipeline.use-fpga"), "link");
  connect(useFpgaButton_, &QToolButton::clicked, this, [this] {
    if (const std::optional<Machine> fpga = preset(defaultFpgaId))
      session_.editScene(translateLabel("undo.choose-fpga"),
                         [&](Scene& scene) { scene.setMachine(*fpga); });
  });
  latenciesButton_ = makeToolButton(translateLabel("pipeline.latencies"), "link");
  connect(latenciesButton_, &QToolButton::clicked, this, [this] {
    auto* editor = findChild<ProfileEditor*>();
    if (editor == nullptr) editor = new ProfileEditor(session_, this);
    editor->show();
    editor->raise();
  });
  bar->addWidget(useFpgaButton_);
  bar->addWidget(latenciesButton_);
}

void PipelinePanel::selectLoop(int id) {
  session_.editScene(
      translateLabel("undo.show-loop"), [id](Scene& scene) { scene.view.pipelineLoop = id; },
      "pipeline loop");
}

void PipelinePanel::refresh() {
  if (ReportRequest request = makeReportRequest(session_.scene(), session_.results());
      request != request_) {
    request_ = std::move(request);
    if (request_.nest) {
      worker_.start([this, pendingRequest = request_](
                        const TaskContext& context) -> BackgroundWorker::ResultCallback {
        return [this, computed = computeReport(pendingRequest, context)] {
          reportResult_ = computed;
          showReport();
        };
      });
    } else {
      worker_.cancel();
      reportResult_ = computeReport(request_);
    }
  }
  showReport();
}

void PipelinePanel::showReport() {
  const bool onFpga = session_.scene().machine.fpga.has_value();
  latenciesButton_->setVisible(onFpga && !isPresenting());
  useFpgaButton_->setVisible(!onFpga && !isPresenting());
  if (picker_ != nullptr) {
    picker_->clear();
    if (const auto& report = reportResult_.report) {
      for (const LoopEntry& loop : report->loops) {
        if (report->findLoopWithDiagram(loop.id) != &loop) continue;
        picker_->addItem(QString::fromStdString(formatMessage(loop.getName())), loop.id);
        if (report->findLoopWithDiagram(view().pipelineLoop) == &loop)
          picker_->setCurrentIndex(picker_->count() - 1);
      }
    }
    picker_->setVisible(picker_->count() > 1 && !isPresenting());
  }
  updateView();
}

} // namespace rafter::ui
