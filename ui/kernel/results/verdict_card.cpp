#include "ui/kernel/results/verdict_card.h"

#include "core/wording/verdict.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <algorithm>

namespace rafter::ui {
namespace {

const Diagnostic* findFirstError(const KernelResult& result) {
  const auto found = std::ranges::find(result.diagnostics, Severity::Error, &Diagnostic::severity);
  return found == result.diagnostics.end() ? nullptr : &*found;
}

Verdict makeDisplayedVerdict(const KernelResult& result, const KernelSource* source,
                             const ViewSettings& view) {
  if (result.concealed)
    return {.headline = translateMessage("results.predict-first"),
            .detail = translateMessage("results.concealed")};
  const Diagnostic* error = findFirstError(result);
  if (!error)
    return result.analysis ? getVerdictForView(*result.analysis, view)
                           : Verdict{.headline = translateMessage("results.counting")};

  Verdict verdict{.headline = translateMessage("results.not-counted"),
                  .formula = error->message,
                  .detail = error->hint};
  if (source && isInMainSource(*error, *source, result))
    verdict = {.headline =
                   translateMessage("results.not-counted-at-line", {{"line", error->range.line}}),
               .formula = error->message};
  else if (error->range.line > 0)
    verdict.formula = translateMessage(
        "results.error-in-file",
        {{"file", error->file}, {"line", error->range.line}, {"message", error->message}});
  if (result.stale)
    verdict.detail +=
        std::string(verdict.detail.empty() ? "" : "\n") + translateMessage("results.stale");
  return verdict;
}

} // namespace

VerdictCard::VerdictCard(Session& session, QWidget* parent)
    : KernelPanelSection(session, parent, 12), card_(new QFrame), headline_(makeLabel({})),
      formula_(makeLabel({})), detail_(makeLabel({}, TextRole::Muted)) {
  card_->setObjectName("verdict");
  card_->setAccessibleName(translateLabel("results.verdict"));
  headline_->setObjectName("headline");
  formula_->setObjectName("formula");
  auto* lines = new QVBoxLayout(card_);
  lines->setContentsMargins(13, 9, 10, 9);
  lines->setSpacing(3);
  for (QLabel* label : {headline_, formula_, detail_}) {
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setFocusPolicy(Qt::NoFocus);
    label->setMinimumWidth(1);
    lines->addWidget(label);
  }
  body_->addWidget(card_);
}

void VerdictCard::refresh() {
  const KernelResult* result = session_.selectedResult();
  setContentVisible(result != nullptr);
  if (!result) return;
  const Verdict verdict =
      makeDisplayedVerdict(*result, getSelectedSource(session_), session_.scene().view);
  for (const auto& [label, text] : {std::pair{headline_, &verdict.headline},
                                    {formula_, &verdict.formula},
                                    {detail_, &verdict.detail}}) {
    // The word joiner prevents a line break inside GFLOP/s.
    label->setText(QString::fromStdString(*text).left(1000).replace("/s", "/\u2060s"));
    label->setVisible(!text->empty());
  }

  const Style style = currentStyle();
  const QColor color = result->analysis && !result->stale
                           ? style.seriesColor(session_.scene().selectedKernelId)
                           : style.mutedColor;
  const QString sheet =
      QString("#verdict { background: %1; border: 1px solid %2; border-radius: 8px; }"
              "#headline { color: %2; font-size: 16px; font-weight: bold; }")
          .arg(blendColors(color, style.baseColor, 0.08).name(), color.name());
  setStyleSheetIfChanged(*card_, sheet);
}

} // namespace rafter::ui
