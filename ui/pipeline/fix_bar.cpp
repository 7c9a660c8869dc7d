#include "ui/pipeline/fix_bar.h"

#include "core/base/message.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QPlainTextEdit>
#include <QPushButton>

#include <algorithm>

namespace rafter::ui {
namespace {

QString formatProposalTitle(const FixProposal& proposal) {
  return translateLabel("pipeline.fix-title",
                        {{"line", proposal.line}, {"change", proposal.fix.change}});
}

QString formatProposalNote(const FixProposal& proposal) {
  return QString::fromStdString(formatMessage(proposal.note));
}

} // namespace

FixBar::FixBar(Session& session)
    : session_(session), picker_(new QComboBox),
      applyButton_(makeToolButton(translateLabel("pipeline.apply"), "link",
                                  translateLabel("pipeline.apply-name"))),
      codeButton_(makeToolButton(translateLabel("pipeline.show-code"), "link",
                                 translateLabel("pipeline.show-code-name"))) {
  picker_->setAccessibleName(translateLabel("pipeline.fix"));
  picker_->setStyleSheet("QComboBox { padding: 1px 8px; }");
  picker_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  picker_->setMinimumContentsLength(6);
  connect(picker_, &QComboBox::activated, this, &FixBar::updateButtons);
  connect(applyButton_, &QToolButton::clicked, this, &FixBar::applyFix);
  connect(codeButton_, &QToolButton::clicked, this, &FixBar::showCode);
  connect(&session, &Session::documentChanged, this, &FixBar::updateButtons);
  connect(&worker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    emit session_.noticePosted(translateLabel("pipeline.no-fix", {{"reason", diagnostic.message}}));
  });
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(4);
  row->addWidget(picker_, 1);
  row->addWidget(applyButton_);
  row->addWidget(codeButton_);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  showProposals();
}

void FixBar::setReport(const std::shared_ptr<const LoopReport>& report) {
  if (std::exchange(report_, report) == report) return;
  proposals_.clear();
  const KernelResult* result = session_.selectedResult();
  if (!report || result == nullptr || !result->analysis ||
      !std::holds_alternative<KernelSource>(session_.selectedKernel()->definition) ||
      std::ranges::all_of(report->loops,
                          [](const LoopEntry& loop) { return loop.fixes.empty(); })) {
    worker_.cancel();
    return showProposals();
  }
  kernel_ = *session_.selectedKernel();
  updateButtons();
  worker_.start([this, report, kernel = kernel_, sizes = result->analysis->sizes,
                 machine = session_.scene().machine](
                    const TaskContext& context) -> BackgroundWorker::ResultCallback {
    if (!nests_) nests_.emplace(parser_.emplace());
    return
        [this, proposals = buildFixProposals(kernel, sizes, machine, *report, *nests_, context)] {
          proposals_ = proposals;
          showProposals();
        };
  });
}

// A proposal for code that has been edited since would undo that edit.
const FixProposal* FixBar::findSelectedProposal() const {
  const Kernel* kernel = session_.selectedKernel();
  const int index = picker_->currentIndex();
  const bool isCurrent = index >= 0 && index < std::ssize(proposals_) && kernel != nullptr &&
                         kernel->id == kernel_.id && kernel->definition == kernel_.definition;
  return isCurrent ? &proposals_[static_cast<std::size_t>(index)] : nullptr;
}

void FixBar::showProposals() {
  picker_->clear();
  for (const FixProposal& proposal : proposals_) picker_->addItem(formatProposalTitle(proposal));
  for (QWidget* control : std::initializer_list<QWidget*>{picker_, applyButton_, codeButton_})
    control->setVisible(!proposals_.empty());
  updateButtons();
}

void FixBar::updateButtons() {
  const FixProposal* proposal = findSelectedProposal();
  applyButton_->setEnabled(proposal != nullptr && proposal->fixedSource);
  codeButton_->setEnabled(proposal != nullptr);
  if (proposal == nullptr) return;
  const QString tip = makePlainToolTip(
      (formatProposalTitle(*proposal) + "\n" + formatProposalNote(*proposal)).trimmed());
  picker_->setToolTip(tip);
  applyButton_->setToolTip(tip);
}

void FixBar::applyFix() {
  const FixProposal* selected = findSelectedProposal();
  if (selected == nullptr || !selected->fixedSource) return;
  const FixProposal proposal = *selected; // the edit clears `proposals_`
  session_.editSelectedKernel(translateLabel("undo.apply-fix"),
                              [&](Kernel& kernel) { kernel.definition = *proposal.fixedSource; });
  emit session_.noticePosted(
      translateLabel("pipeline.applied", {{"note", formatProposalNote(proposal).toStdString()}})
          .trimmed());
}

void FixBar::showCode() {
  const FixProposal* proposal = findSelectedProposal();
  if (proposal == nullptr) return;
  auto* dialog = new QDialog(this);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(translateLabel("pipeline.code-title"));
  auto* code = new QPlainTextEdit(QString::fromStdString(proposal->code));
  code->setAccessibleName(translateLabel("pipeline.fixed-code"));
  code->setReadOnly(true);
  code->setLineWrapMode(QPlainTextEdit::NoWrap);
  code->document()->setDefaultFont(makeStyle(session_.scene().view.theme).codeFont(13));
  code->setStyleSheet(QString("font-family: \"%1\"").arg(code->document()->defaultFont().family()));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::close);
  connect(buttons->addButton(translateLabel("pipeline.copy"), QDialogButtonBox::ActionRole),
          &QPushButton::clicked, code,
          [code] { QApplication::clipboard()->setText(code->toPlainText()); });

  auto* column = new QVBoxLayout(dialog);
  column->addWidget(makeLabel(formatProposalTitle(*proposal)));
  if (!proposal->note.empty())
    column->addWidget(makeLabel(formatProposalNote(*proposal),
                                proposal->fixedSource ? TextRole::Muted : TextRole::Warning));
  column->addWidget(code, 1);
  column->addWidget(buttons);
  dialog->resize(640, 460);
  dialog->show();
}

} // namespace rafter::ui
