#include "ui/kernel/results/remarks.h"

#include "core/base/message.h"
#include "core/wording/verdict.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QStyle>

namespace rafter::ui {

RemarkList::RemarkList(Session& session, QWidget* parent, const QString& heading)
    : KernelPanelSection(session, parent, 16) {
  body_->setSpacing(5);
  body_->addWidget(makeLabel(heading, TextRole::Heading));
}

void RemarkList::setRemarks(const std::vector<Remark>& remarks) {
  constexpr std::size_t maxRemarks = 100;
  while (labels_.size() < std::min(remarks.size(), maxRemarks)) {
    body_->addWidget(labels_.emplace_back(makeLabel({})));
    labels_.back()->setMinimumWidth(1);
  }
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    QLabel* label = labels_[i];
    label->setVisible(i < remarks.size());
    if (i >= remarks.size()) continue;
    label->setText(QString::fromStdString(remarks[i].text));
    const QString role = remarks[i].isMuted ? "muted" : "";
    if (label->property("role") == role) continue;
    label->setProperty("role", role);
    label->style()->unpolish(label);
    label->style()->polish(label);
  }
  setContentVisible(!remarks.empty());
}

AdviceList::AdviceList(Session& session, QWidget* parent)
    : RemarkList(session, parent, translateLabel("results.advice")) {
  expiryTimer_.setSingleShot(true);
  expiryTimer_.setInterval(1000);
  connect(&expiryTimer_, &QTimer::timeout, this, [this] { setRemarks({}); });
}

void AdviceList::refresh() {
  const KernelResult* result = session_.selectedResult();
  // Advice compares bounds, and this view shows none.
  if (result && result->analysis &&
      showsArithmeticIntensityAlone(*result->analysis, session_.scene().view))
    result = nullptr;
  const int selected = session_.scene().selectedKernelId;
  const bool sameKernel = std::exchange(kernelId_, selected) == selected;
  // The old advice stays for a moment, greyed, so that the panel does not jump.
  const bool pending =
      sameKernel && result && result->nest && result->analysis && result->advice.empty();
  setEnabled(!pending);
  if (pending) {
    expiryTimer_.start();
    return;
  }
  expiryTimer_.stop();
  std::vector<Remark> remarks;
  if (result)
    for (const Advice& advice : result->advice)
      remarks.push_back({translateMessage("label.with-value",
                                          {{"label", advice.change}, {"value", advice.effect}}),
                         advice.gain < 1.02});
  setRemarks(remarks);
}

void AssumptionList::refresh() {
  std::vector<Remark> remarks;
  if (const Analysis* analysis = getSelectedAnalysis(session_)) {
    const KernelResult& result = *session_.selectedResult();
    const KernelSource* source = getSelectedSource(session_);
    for (const Diagnostic& message : result.diagnostics)
      if (message.severity == Severity::Warning &&
          !(source && isInMainSource(message, *source, result)))
        remarks.push_back({formatDiagnostic(message)});
    for (const std::string& sentence : formatMessages(analysis->assumptions))
      remarks.push_back({sentence, true});
    setEnabled(!result.stale);
  }
  setRemarks(remarks);
}

} // namespace rafter::ui
