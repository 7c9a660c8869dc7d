#include "ui/kernel/list/file_kernel_list.h"

#include "core/base/message.h"
#include "core/wording/verdict.h"
#include "ui/kernel/list/lazy_list_item.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>

namespace rafter::ui {
namespace {

constexpr int candidateVerdictRole = Qt::UserRole;
constexpr int candidateOutdatedRole = Qt::UserRole + 1;
constexpr int candidateRowHeight = 36;

class CandidateRowDelegate : public QStyledItemDelegate {
public:
  CandidateRowDelegate(Session& session, QObject* parent)
      : QStyledItemDelegate(parent), session_(session) {}

  QSize sizeHint(const QStyleOptionViewItem& /*option*/,
                 const QModelIndex& /*index*/) const override {
    return {120, candidateRowHeight};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const Style style = makeStyle(session_.scene().view.theme);
    const QColor color = style.seriesColor(session_.scene().selectedKernelId);
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected)) {
      painter->fillRect(option.rect, blendColors(color, style.baseColor, 0.12));
      painter->fillRect(option.rect.adjusted(0, 0, 3 - option.rect.width(), 0), color);
    } else if (option.state.testFlag(QStyle::State_MouseOver)) {
      painter->fillRect(option.rect, style.baseColor);
    }
    const auto drawLine = [&](int role, const QFont& font, const QColor& textColor, int top) {
      const QRect line(option.rect.left() + 9, option.rect.top() + top, option.rect.width() - 11,
                       16);
      painter->setFont(font);
      painter->setPen(textColor);
      painter->drawText(line, Qt::AlignVCenter | Qt::TextSingleLine,
                        QFontMetrics(font).elidedText(index.data(role).toString(), Qt::ElideMiddle,
                                                      line.width()));
    };
    drawLine(Qt::DisplayRole, style.font(12), style.textColor, 2);
    painter->setOpacity(index.data(candidateOutdatedRole).toBool() ? 0.5 : 1);
    drawLine(candidateVerdictRole, style.font(11), style.mutedColor, 18);
    painter->restore();
  }

private:
  Session& session_;
};

std::string formatCandidateVerdict(const KernelResult& result, const ViewSettings& view) {
  if (result.analysis) return getVerdictForView(*result.analysis, view).summary;
  return result.refining ? translateMessage("kernels.counting")
                         : translateMessage("kernels.not-counted");
}

QString formatCandidateToolTip(const KernelCandidate& candidate, const KernelResult& result) {
  std::string text =
      translateMessage(candidate.isTimed ? "kernels.timed-candidate" : "kernels.candidate",
                       {{"function", candidate.function},
                        {"first", candidate.lines.first},
                        {"last", candidate.lines.last}});
  const auto error = std::ranges::find(result.diagnostics, Severity::Error, &Diagnostic::severity);
  if (error != result.diagnostics.end()) text += "\n" + error->message;
  return makePlainToolTip(QString::fromStdString(text));
}

} // namespace

FileKernelList::FileKernelList(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), analyzer_(session), list_(new QListWidget) {
  QToolButton* addAll = makeToolButton(translateLabel("kernels.plot-all"), "link",
                                       translateLabel("kernels.plot-all-name"));
  connect(addAll, &QToolButton::clicked, this, [this] {
    if (const std::size_t omittedCount = analyzer_.addAllToScene(); omittedCount > 0)
      emit session_.noticePosted(
          translateLabel("kernels.omitted", {{"limit", CandidateAnalyzer::maxChartedCandidates},
                                             {"count", omittedCount}}));
  });
  list_->setAccessibleName(translateLabel("kernels.file-list"));
  list_->setItemDelegate(new CandidateRowDelegate(session, list_));
  list_->setStyleSheet("QListWidget { background: transparent; border: none; }");
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setUniformItemSizes(true);
  list_->setMinimumHeight(candidateRowHeight);
  list_->viewport()->setAttribute(Qt::WA_Hover);
  // Not currentRowChanged, which the focus alone would emit.
  connect(list_, &QListWidget::itemSelectionChanged, this, [this] {
    if (const QList<QListWidgetItem*> selected = list_->selectedItems(); !selected.isEmpty())
      analyzeCandidate(session_, list_->row(selected.front()));
  });

  auto* top = new QHBoxLayout;
  top->addWidget(makeLabel(translateLabel("kernels.file-heading"), TextRole::Heading), 1);
  top->addWidget(addAll);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addLayout(top);
  layout->addWidget(list_, 1);

  connect(&analyzer_, &CandidateAnalyzer::resultsChanged, this, &FileKernelList::refresh);
  connect(&session, &Session::resultsChanged, this, &FileKernelList::refresh);
  connect(&session, &Session::documentChanged, this, &FileKernelList::refresh);
  hide();
}

void FileKernelList::refresh() {
  const std::vector<KernelResult>& results = analyzer_.results();
  if (isHidden() != results.empty()) setHidden(results.empty());
  if (results.empty()) return;
  const KernelResult& selected = *session_.selectedResult();
  const QSignalBlocker blocker(list_);
  for (int row = 0; row < std::ssize(results); ++row) {
    LazyListItem& item = LazyListItem::getOrAppend(*list_, row);
    const KernelCandidate& candidate = selected.candidates.at(row);
    item.setText(QString::fromStdString(formatCandidateName(candidate)));
    item.setData(candidateOutdatedRole, results[row].refining);
    if (results[row].refining && results[row].analysis) continue; // it keeps its verdict
    const auto formatVerdict = [this, result = results[row]] {
      return QString::fromStdString(formatCandidateVerdict(result, session_.scene().view));
    };
    item.setLazyText(candidateVerdictRole, formatVerdict);
    item.setLazyText(Qt::AccessibleDescriptionRole, formatVerdict);
    item.setLazyText(Qt::ToolTipRole, [candidate, result = results[row]] {
      return formatCandidateToolTip(candidate, result);
    });
  }
  list_->viewport()->update();
  while (list_->count() > std::ssize(results)) delete list_->takeItem(list_->count() - 1);
  // After a click, the result is that of the previous choice until the new one arrives.
  const auto& lines = std::get<KernelSource>(session_.selectedKernel()->definition).lines;
  const auto chosen = std::ranges::find_if(
      selected.candidates, [&](const KernelCandidate& entry) { return lines == entry.lines; });
  list_->setCurrentRow(chosen != selected.candidates.end()
                           ? static_cast<int>(chosen - selected.candidates.begin())
                           : selected.selectedCandidate.value_or(-1),
                       QItemSelectionModel::ClearAndSelect);
}

} // namespace rafter::ui
