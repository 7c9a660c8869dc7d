#include "ui/kernel/section.h"

#include "core/base/locale.h"
#include "core/kernel/gallery.h"
#include "core/kernel/stencil.h"
#include "ui/theme/translate.h"

#include <QMenu>
#include <QPushButton>

#include <algorithm>

namespace rafter::ui {

KernelPanelSection::KernelPanelSection(Session& session, QWidget* parent, int topMargin)
    : SessionWidget(session, parent), body_(new QVBoxLayout), content_(new QWidget) {
  body_->setContentsMargins(0, topMargin, 0, 0);
  body_->setSpacing(4);
  content_->setLayout(body_);
  auto* outer = new QVBoxLayout(this);
  outer->setContentsMargins({});
  outer->addWidget(content_);
}

const KernelSource* getSelectedSource(const Session& session) {
  const Kernel* kernel = session.selectedKernel();
  return kernel ? std::get_if<KernelSource>(&kernel->definition) : nullptr;
}

const NumericKernel* getSelectedNumbers(const Session& session) {
  const Kernel* kernel = session.selectedKernel();
  return kernel ? std::get_if<NumericKernel>(&kernel->definition) : nullptr;
}

const Analysis* getSelectedAnalysis(const Session& session) {
  const KernelResult* result = session.selectedResult();
  return result ? result->analysis.get() : nullptr;
}

const KernelResult* getUnredactedResult(const Session& session) {
  const auto found = session.allResults().find(session.scene().selectedKernelId);
  return found == session.allResults().end() ? nullptr : &found->second;
}

bool isInMainSource(const Diagnostic& message, const KernelSource& source,
                    const KernelResult& result) {
  return message.range.line > 0 && (source.file.empty() ? !result.headers.contains(message.file)
                                                        : message.file == source.file);
}

void editSelectedSource(Session& session, const QString& text,
                        const std::function<void(KernelSource&)>& change) {
  if (getSelectedSource(session))
    session.editSelectedKernel(
        text, [&](Kernel& kernel) { change(std::get<KernelSource>(kernel.definition)); });
}

void addKernelToScene(Session& session, const Kernel& kernel) {
  session.editScene(translateLabel("undo.add-kernel"), [&](Scene& scene) {
    Kernel added = kernel;
    // Other names say what the kernel is, and change when it does.
    const bool isTemplate = kernel.definition == makeCodeKernel().definition ||
                            kernel.definition == makeNumericKernel().definition;
    for (int number = 2;
         isTemplate && std::ranges::count(scene.kernels, added.name, &Kernel::name) > 0; ++number)
      added.name = kernel.name + " " + std::to_string(number);
    scene.addKernel(std::move(added));
  });
  emit session.kernelCreated();
}

Kernel makeCodeKernel() {
  return {.name = translateMessage("kernels.new-code-name"),
          .definition =
              KernelSource{.text = "for (int i = 0; i < n; i++)\n  y[i] = a * x[i] + y[i];\n"}};
}

Kernel makeStencilKernel() {
  const Stencil star{.cells = makeStarCells(2, 1)};
  return {.name = formatStencilName(star),
          .definition = KernelSource{.text = generateStencilCode(star)}};
}

Kernel makeNumericKernel() {
  NumericKernel numbers;
  numbers.intensity[MemoryLevel::Dram] = 1;
  return {.name = translateMessage("kernels.new-numbers-name"), .definition = numbers};
}

bool hasGalleryName(const Kernel& kernel) {
  return std::ranges::contains(getGalleryKernels(), kernel.name, &GalleryKernel::name) ||
         std::ranges::any_of(getGalleryKernels(), [&](const GalleryKernel& entry) {
           return isGeneratedInAnyLocale(kernel.name, [&] { return translateText(entry.name); });
         });
}

QWidget* makePlaceholderPage(const QString& reason, const QString& action,
                             const std::function<void()>& accept) {
  auto* placeholder = new QWidget;
  QLabel* label = makeLabel(reason, TextRole::Muted);
  label->setAlignment(Qt::AlignCenter);
  auto* button = new QPushButton(action);
  button->setAccessibleName(action);
  QObject::connect(button, &QPushButton::clicked, placeholder, accept);
  auto* layout = new QVBoxLayout(placeholder);
  layout->setContentsMargins(0, 18, 0, 14);
  layout->setSpacing(10);
  layout->addWidget(label);
  layout->addWidget(button, 0, Qt::AlignHCenter);
  return placeholder;
}

DropdownLink::DropdownLink(const QString& name, std::function<void(int)> onChosen) {
  setAccessibleName(name);
  setProperty("role", "link");
  setStyleSheet("QToolButton { font-size: 12px; padding: 1px 0; }");
  setCursor(Qt::PointingHandCursor);
  attachMenu(*this, new QMenu(this));
  connect(menu(), &QMenu::triggered, this, [onChosen = std::move(onChosen)](const QAction* action) {
    onChosen(action->data().toInt());
  });
}

// The style would reserve space for its own arrow.
QSize DropdownLink::sizeHint() const {
  const int height = QToolButton::sizeHint().height();
  return {fontMetrics().horizontalAdvance(text()) + 6, height};
}

void DropdownLink::setChoices(const QStringList& choices, int current, const QString& text) {
  setText(escapeMnemonics(fontMetrics().elidedText(text, Qt::ElideMiddle, 240)) + " ▾");
  setAccessibleDescription(text);
  if (choices != choices_) {
    choices_ = choices;
    // One of them may be the action that is being triggered.
    for (QAction* action : menu()->actions()) {
      menu()->removeAction(action);
      action->deleteLater();
    }
    for (int i = 0; i < choices.size(); ++i) {
      QAction* action = menu()->addAction(escapeMnemonics(choices[i]));
      action->setCheckable(true);
      action->setData(i);
    }
  }
  for (QAction* action : menu()->actions()) action->setChecked(action->data().toInt() == current);
}

} // namespace rafter::ui
