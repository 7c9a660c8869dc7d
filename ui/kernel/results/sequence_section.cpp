#include "ui/kernel/results/sequence_section.h"

#include "core/wording/sequence_times.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <utility>

namespace rafter::ui {

SequenceSection::SequenceSection(Session& session, QWidget* parent)
    : KernelPanelSection(session, parent, 12), name_(new QLineEdit), times_(makeLabel({})) {
  name_->setAccessibleName(translateLabel("results.sequence"));
  name_->setPlaceholderText(translateLabel("results.no-sequence"));
  name_->setMaxLength(100);
  name_->setToolTip(translateLabel("results.sequence-help"));
  times_->setMinimumWidth(1);
  auto* row = new QHBoxLayout;
  row->addWidget(makeLabel(translateLabel("results.sequence"), TextRole::Heading));
  row->addWidget(name_, 1);
  body_->addLayout(row);
  body_->addWidget(times_);
  connect(name_, &QLineEdit::textEdited, this, [this](const QString& text) {
    session_.editSelectedKernel(
        translateLabel("undo.change-sequence"),
        [&](Kernel& kernel) { kernel.sequence = text.trimmed().toStdString(); }, "sequence");
  });
  connect(name_, &QLineEdit::editingFinished, &session_, &Session::endMerge);
}

void SequenceSection::refresh() {
  const Scene& scene = session_.scene();
  const Kernel* kernel = session_.selectedKernel();
  setContentVisible(kernel != nullptr &&
                    (scene.kernels.size() > 1 || !kernel->sequence.empty() || name_->hasFocus()));
  if (kernel == nullptr) return;
  const QString name = QString::fromStdString(kernel->sequence);
  if (std::exchange(kernelId_, kernel->id) != kernel->id || name_->text().trimmed() != name)
    name_->setText(name);
  const std::optional<SequenceTotal> total =
      computeSequenceTotal(scene, session_.results(), *kernel);
  times_->setText(total ? QString::fromStdString(formatSequenceTimes(*total)) : QString());
  times_->setVisible(total.has_value());
}

} // namespace rafter::ui
