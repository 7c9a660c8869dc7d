#include "ui/kernel/results/derivation_table.h"

#include "core/lesson/steps.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QEvent>
#include <QPainter>

#include <algorithm>

namespace rafter::ui {

class DerivationRowWidget : public QWidget {
public:
  explicit DerivationRowWidget(Session& session)
      : session_(session), text_(makeLabel({})), value_(makeLabel({})) {
    value_->setWordWrap(false);
    value_->setStyleSheet("font-weight: bold");
    text_->setMinimumWidth(1);
    value_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    layout_->setContentsMargins(2, 3, 2, 4);
    layout_->addWidget(text_, 1);
    layout_->addWidget(value_);
  }

  void setLine(const DerivationLine& line) {
    text_->setText(QString::fromStdString(line.text));
    value_->setText(QString::fromStdString(line.value));
    text_->setForegroundRole(line.value.empty() ? QPalette::Link : QPalette::WindowText);
    setAccessibleName(text_->text());
    setAccessibleDescription(value_->text());
    sourceRanges_ = line.sourceRanges;
    setFocusPolicy(sourceRanges_.empty() ? Qt::NoFocus : Qt::TabFocus);
    updateDirection();
    update();
  }

protected:
  bool event(QEvent* event) override {
    const QEvent::Type type = event->type();
    if (type == QEvent::Enter || type == QEvent::FocusIn)
      setHighlighted(isEnabled() && !sourceRanges_.empty());
    if (type == QEvent::Leave || type == QEvent::FocusOut || type == QEvent::Hide)
      setHighlighted(false);
    if (type == QEvent::Resize) updateDirection();
    return QWidget::event(event);
  }

  void paintEvent(QPaintEvent* /*event*/) override {
    const Style style = makeStyle(session_.scene().view);
    QPainter painter(this);
    if (highlighted_)
      painter.fillRect(rect(), blendColors(style.seriesColor(session_.scene().selectedKernelId),
                                           style.baseColor, 0.12));
    painter.fillRect(0, height() - 1, width(), 1, style.gridColor);
  }

private:
  // A value that would clip a word of the text goes below it.
  void updateDirection() {
    constexpr int gap = 8;
    const bool isStacked =
        measureWidestText(*text_, text_->text().split(' ')) + gap + value_->sizeHint().width() >
        width() - 4;
    layout_->setDirection(isStacked ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
    layout_->setSpacing(isStacked ? 0 : gap);
  }

  void setHighlighted(bool highlighted) {
    if (std::exchange(highlighted_, highlighted) == highlighted) return;
    emit session_.highlightRequested(highlighted ? sourceRanges_ : std::vector<SourceRange>());
    update();
  }

  Session& session_;
  QLabel* text_;
  QLabel* value_;
  QBoxLayout* layout_ = new QHBoxLayout(this);
  std::vector<SourceRange> sourceRanges_;
  bool highlighted_ = false;
};

DerivationTable::DerivationTable(Session& session, QWidget* parent)
    : KernelPanelSection(session, parent, 12), heading_(makeLabel({}, TextRole::Heading)),
      lines_(new QVBoxLayout) {
  rule_ = new DropdownLink(translateLabel("results.rule"), [this](int choice) {
    session_.editScene(translateLabel("undo.change-rule"), [choice](Scene& scene) {
      scene.setCountRule(static_cast<CountRule>(choice));
    });
  });
  rule_->setToolTip(translateLabel("results.rule-help"));
  auto* top = new QHBoxLayout;
  top->addWidget(heading_, 1);
  top->addWidget(rule_);
  heading_->setMinimumWidth(1);
  heading_->setWordWrap(true);
  lines_->setSpacing(0);
  body_->setSpacing(0);
  body_->addLayout(top);
  body_->addLayout(lines_);
}

void DerivationTable::refresh() {
  constexpr std::size_t maxRows = 120;
  const Analysis* analysis = getSelectedAnalysis(session_);
  setContentVisible(analysis != nullptr);
  if (!analysis) return;
  heading_->setText(analysis->fromCode ? translateLabel("results.derivation-per-iteration")
                                       : translateLabel("results.derivation"));
  const CountRule rule = session_.selectedKernel()->options.rule;
  const char* ruleName = getEnumName(rule).displayName;
  rule_->setVisible(analysis->fromCode);
  rule_->setEnumChoices(
      {{CountRule::LoadsAndStores, translateLabel("results.loads-and-stores")},
       {CountRule::LoadsOnly, translateLabel("results.loads-only")},
       {CountRule::EveryReference, translateLabel("results.every-reference")}},
      rule,
      session_.scene().hasMixedCountRules()
          ? translateLabel("results.mixed-rule", {{"rule", translateText(ruleName)}})
          : translateBuiltIn(ruleName));

  std::vector<DerivationLine> lines = buildVisibleDerivation(*analysis, session_.scene().view);
  if (lines.size() > maxRows) {
    constexpr std::ptrdiff_t keptLastRows = 9; // the totals and the intensities
    const auto first = lines.begin() + maxRows - keptLastRows - 1;
    const auto omittedCount = lines.end() - keptLastRows - first;
    *first = {translateMessage("results.more-rows", {{"count", omittedCount}})};
    lines.erase(first + 1, first + omittedCount);
  }
  std::ranges::move(listLineLimits(*analysis, session_.scene().view), std::back_inserter(lines));
  while (rows_.size() < lines.size())
    lines_->addWidget(rows_.emplace_back(new DerivationRowWidget(session_)));
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    rows_[i]->setVisible(i < lines.size());
    rows_[i]->setEnabled(!session_.selectedResult()->stale);
    if (i < lines.size()) rows_[i]->setLine(lines[i]);
  }
}

} // namespace rafter::ui
