#pragma once

#include "core/workspace/background_worker.h"
#include "ui/lesson/worksheet/printed_worksheet.h"

#include <QWidget>

#include <optional>
#include <tuple>

class QLabel;
class QSpinBox;

namespace rafter::ui {

// The export dialog's controls for a worksheet's variants. It prints them in the background.
class WorksheetForm : public QWidget {
  Q_OBJECT

public:
  WorksheetForm(std::string localeId, QWidget* parent);

  // Returns null until the worksheet is ready, and then emits `changed`. `steps` must be the same
  // in every call. Throws InputError if it cannot be printed.
  std::shared_ptr<const PrintedWorksheet>
  requestWorksheet(const PreparedSteps& steps, const StepRange& range, const ExportPage& page);
  // Shows the worksheet's notes, and the names of `keyFiles`.
  void showNotes(const std::vector<std::filesystem::path>& keyFiles);

signals:
  void changed();

private:
  using Request = std::tuple<WorksheetOptions, QSizeF, double, QString, QColor, bool>;

  std::string localeId_;
  QSpinBox* variantCountBox_;
  QSpinBox* seedBox_;
  QLabel* notes_;
  std::optional<Request> request_;
  std::shared_ptr<const PrintedWorksheet> worksheet_;
  std::optional<Diagnostic> error_;
  BackgroundWorker worker_{BackgroundWorker::Priority::Low};
};

} // namespace rafter::ui
