#include "ui/lesson/export/web_page_form.h"

#include "core/document/series_values.h"
#include "core/lesson/web_sliders.h"
#include "ui/lesson/export/export_content.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>

#include <algorithm>
#include <utility>

namespace rafter::ui {
namespace {

// The scene on the screen follows its step, so that it does not count as modified.
void setStepSliders(Document& document, std::size_t stepIndex,
                    const std::vector<ParameterValues>& sliders) {
  if (!document.steps.empty()) document.steps.at(stepIndex).scene.view.webSliders = sliders;
  if (document.steps.empty() || document.currentStep == static_cast<int>(stepIndex))
    document.scene.view.webSliders = sliders;
}

} // namespace

WebPageForm::WebPageForm(Session& session, QWidget* parent)
    : QWidget(parent), session_(session),
      answersBox_(new QCheckBox(translateLabel("export.include-answers"))), heading_(makeLabel({})),
      sliderRows_(new QFormLayout),
      copyButton_(makeToolButton(translateLabel("export.copy-sliders"), "link")) {
  const std::vector<LessonStep>& steps = session.document().steps;
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(answersBox_);
  column->addWidget(heading_);
  column->addLayout(sliderRows_);
  column->addWidget(copyButton_, 0, Qt::AlignLeft);
  answersBox_->setAccessibleName(answersBox_->text());
  answersBox_->setChecked(true);
  answersBox_->setVisible(isContentAvailable(ExportContent::Answers, session.document()));
  copyButton_->setVisible(steps.size() > 1);
  connect(copyButton_, &QToolButton::clicked, this, &WebPageForm::copySlidersToAllSteps);
}

const ViewSettings& WebPageForm::getStepView() const {
  const Document& document = session_.document();
  return document.steps.empty() ? document.scene.view
                                : document.steps.at(stepIndex_.value_or(0)).scene.view;
}

void WebPageForm::showStep(const PreparedSteps& prepared, std::size_t stepIndex) {
  if (std::exchange(stepIndex_, stepIndex) == stepIndex) return;
  errors_.clear();
  while (sliderRows_->rowCount() > 0) sliderRows_->removeRow(0);
  heading_->setText(translateLabel("export.sliders", {{"step", stepIndex + 1}}));
  const std::vector<ParameterValues>& sliders = getStepView().webSliders;
  NamedSizes parameters =
      listSliderParameters(prepared.steps.at(stepIndex).scene, prepared.results.at(stepIndex));
  // A slider of another kernel's size can still be removed.
  for (const ParameterValues& slider : sliders) parameters.try_emplace(slider.parameter, 1);
  for (const auto& [parameter, value] : parameters) {
    const bool isThreads = parameter == threadsParameter;
    const QString name =
        isThreads ? translateLabel("web.cores") : QString::fromStdString(parameter);
    const auto saved = std::ranges::find(sliders, parameter, &ParameterValues::parameter);
    auto* edit =
        new QLineEdit(QString::fromStdString(saved == sliders.end() ? "" : saved->valuesText));
    edit->setAccessibleName(name);
    const std::string example = suggestSeriesValues(
        parameter, isThreads ? prepared.steps[stepIndex].scene.machine.cores : value);
    edit->setPlaceholderText(translateLabel("export.slider-example", {{"values", example}}));
    connect(edit, &QLineEdit::textEdited, this, [this, key = parameter](const QString& text) {
      editSlider({key, text.trimmed().toStdString()});
    });
    connect(edit, &QLineEdit::editingFinished, &session_, &Session::endMerge);
    sliderRows_->addRow(makeLabel(name), edit);
  }
}

void WebPageForm::editSlider(const ParameterValues& slider) {
  ViewSettings view = getStepView();
  setWebSlider(view, slider);
  errors_.erase(slider.parameter);
  try {
    checkWebSliders(view.webSliders);
    session_.editDocument(
        translateLabel("export.undo-sliders"),
        [&](Document& document) {
          setStepSliders(document, stepIndex_.value_or(0), view.webSliders);
        },
        "web slider");
  } catch (const InputError& inputError) {
    errors_[slider.parameter] = QString::fromStdString(formatDiagnostic(inputError.diagnostic()));
  }
  emit errorChanged();
}

void WebPageForm::copySlidersToAllSteps() {
  session_.editDocument(translateLabel("export.undo-sliders"),
                        [sliders = getStepView().webSliders](Document& document) {
                          for (std::size_t index = 0; index < document.steps.size(); ++index)
                            setStepSliders(document, index, sliders);
                        });
}

bool WebPageForm::includesAnswers() const {
  return answersBox_->isChecked();
}

QString WebPageForm::describeError() const {
  return errors_.empty() ? QString() : errors_.begin()->second;
}

} // namespace rafter::ui
