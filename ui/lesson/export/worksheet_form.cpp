#include "ui/lesson/export/worksheet_form.h"

#include "core/base/join.h"
#include "core/base/locale.h"
#include "ui/theme/integer_spin_box.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QFormLayout>

namespace rafter::ui {

WorksheetForm::WorksheetForm(std::string localeId, QWidget* parent)
    : QWidget(parent), localeId_(std::move(localeId)), variantCountBox_(new IntegerSpinBox),
      seedBox_(new IntegerSpinBox), notes_(makeLabel({}, TextRole::Muted)) {
  variantCountBox_->setAccessibleName(translateLabel("sheetform.variants"));
  variantCountBox_->setToolTip(translateLabel("sheetform.variants-tip"));
  variantCountBox_->setRange(0, maxVariantCount);
  seedBox_->setAccessibleName(translateLabel("sheetform.seed"));
  seedBox_->setRange(0, maxVariantSeed);
  seedBox_->setValue(WorksheetOptions{}.seed);
  auto* form = new QFormLayout(this);
  form->setContentsMargins({});
  for (QSpinBox* box : {variantCountBox_, seedBox_}) {
    form->addRow(box->accessibleName(), box);
    connect(box, &QSpinBox::valueChanged, this, &WorksheetForm::changed);
  }
  form->addRow(notes_);
  connect(&worker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    error_ = diagnostic;
    emit changed();
  });
}

std::shared_ptr<const PrintedWorksheet> WorksheetForm::requestWorksheet(const PreparedSteps& steps,
                                                                        const StepRange& range,
                                                                        const ExportPage& page) {
  const WorksheetOptions options{
      .range = range, .variantCount = variantCountBox_->value(), .seed = seedBox_->value()};
  seedBox_->setEnabled(options.variantCount > 0);
  const Request request{
      options,         page.size, page.style.scale, page.style.fontFamily, page.style.textColor,
      page.transparent};
  if (request_ == request) {
    if (error_) throw InputError(*error_);
    return worksheet_;
  }
  request_ = request;
  worksheet_.reset();
  error_.reset();
  worker_.start([this, steps, options, page, localeId = localeId_](
                    const TaskContext& context) -> BackgroundWorker::ResultCallback {
    const ScopedLocale scope(localeId);
    return [this, printed = std::make_shared<const PrintedWorksheet>(
                      layOutWorksheet(steps, options, page, context))] {
      worksheet_ = printed;
      emit changed();
    };
  });
  return nullptr;
}

void WorksheetForm::showNotes(const std::vector<std::filesystem::path>& keyFiles) {
  std::vector<std::string> lines;
  if (worksheet_) lines = formatMessages(worksheet_->notes);
  if (!keyFiles.empty())
    lines.push_back(
        translateMessage("sheetform.key-files", {{"first", keyFiles.front().filename().string()},
                                                 {"second", keyFiles.back().filename().string()}}));
  notes_->setText(QString::fromStdString(join(lines, "\n")));
}

} // namespace rafter::ui
