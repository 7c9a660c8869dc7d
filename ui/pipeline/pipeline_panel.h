#pragma once

#include "core/workspace/background_worker.h"
#include "ui/pipeline/drawing_canvas.h"
#include "ui/pipeline/report_request.h"
#include "ui/theme/detail_page.h"

class QComboBox;
class QToolButton;

namespace rafter::ui {

// Base class of the three pipeline views: the report, which is computed in the background while the
// view is visible, a canvas, and a control bar below it.
class PipelinePanel : public DetailPage {
  Q_OBJECT

public:
  const ReportResult& reportResult() const { return reportResult_; }
  bool isBusy() const { return worker_.isBusy(); }

protected:
  PipelinePanel(Session& session, const QString& name, QWidget* parent);

  // Called after each change of the report or the view settings.
  virtual void updateView() = 0;

  void buildLayout(QWidget* body, bool withLoopPicker, const std::vector<QWidget*>& controls = {});
  const ViewSettings& view() const { return session_.scene().view; }
  DrawingCanvas* canvas() const { return canvas_; }

private:
  void refresh() override;
  void showReport();
  void selectLoop(int id);

  DrawingCanvas* canvas_;
  QComboBox* picker_ = nullptr;
  QToolButton* useFpgaButton_ = nullptr;
  QToolButton* latenciesButton_ = nullptr;
  ReportRequest request_;
  ReportResult reportResult_;
  BackgroundWorker worker_;
};

} // namespace rafter::ui
