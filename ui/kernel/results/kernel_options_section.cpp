#include "ui/kernel/results/kernel_options_section.h"

#include "core/kernel/traversal.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QGridLayout>

namespace rafter::ui {
namespace {

bool hasIndirectAccess(const LoopNest& nest) {
  bool found = false;
  forEachOperation(nest.body, [&found](const Operation& operation, const IterationDomain&) {
    if (!operation.access) return;
    for (const Expr& subscript : operation.access->subscripts)
      found = found || containsKind(subscript, Expr::Kind::Data);
  });
  return found;
}

} // namespace

KernelOptionsSection::KernelOptionsSection(Session& session, QWidget* parent)
    : KernelPanelSection(session, parent, 12), simulation_(new QWidget),
      progress_(new QProgressBar) {
  writeAllocate_ = makeCheckBox(
      translateLabel("options.write-allocate"), translateLabel("options.write-allocate-help"),
      [](KernelOptions& options, bool on) { options.streamingStores = !on; });
  cold_ = makeCheckBox(translateLabel("options.cold"), translateLabel("options.cold-help"),
                       [](KernelOptions& options, bool on) { options.cold = on; });
  reorder_ = makeCheckBox(translateLabel("options.reorder"), translateLabel("options.reorder-help"),
                          [](KernelOptions& options, bool on) { options.reorderSums = on; });
  indirect_ = new DropdownLink(translateLabel("options.indirect"), [this](int choice) {
    session_.editSelectedKernel(translateLabel("undo.change-indirect"), [choice](Kernel& kernel) {
      kernel.options.indirect = static_cast<IndirectPattern>(choice);
    });
  });
  method_ = new DropdownLink(translateLabel("options.method"),
                             [this](int choice) { setMethod(static_cast<TrafficMethod>(choice)); });

  link_ = new DropdownLink(translateLabel("options.location"), [this](int choice) {
    const std::string name = choice == 0 ? "" : session_.scene().machine.links.at(choice - 1).name;
    session_.editSelectedKernel(translateLabel("undo.change-location"),
                                [&name](Kernel& kernel) { kernel.options.link = name; });
  });

  QToolButton* cancel = makeToolButton(translateLabel("label.cancel"), "link");
  cancel->setAccessibleName(translateLabel("options.cancel-simulation"));
  connect(cancel, &QToolButton::clicked, this, [this] { setMethod(TrafficMethod::Sampled); });
  progress_->setAccessibleName(translateLabel("options.progress"));
  connect(&session, &Session::simulationProgressChanged, this,
          [this](double fraction) { progress_->setValue(static_cast<int>(100 * fraction)); });
  auto* running = new QHBoxLayout(simulation_);
  running->setContentsMargins({});
  running->addWidget(progress_, 1);
  running->addWidget(cancel);

  auto* top = new QHBoxLayout;
  top->addWidget(makeLabel(translateLabel("options.heading"), TextRole::Heading), 1);
  top->addWidget(method_);
  auto* grid = new QGridLayout;
  grid->addWidget(writeAllocate_, 0, 0);
  grid->addWidget(cold_, 0, 1);
  grid->addWidget(reorder_, 1, 0);
  grid->addWidget(indirect_, 1, 1, Qt::AlignLeft);
  grid->addWidget(link_, 2, 0, 1, 2, Qt::AlignLeft);
  body_->addLayout(top);
  body_->addWidget(simulation_);
  body_->addLayout(grid);
}

QCheckBox* KernelOptionsSection::makeCheckBox(const QString& text, const QString& tip,
                                              void (*set)(KernelOptions&, bool)) {
  auto* box = new QCheckBox(text);
  box->setAccessibleName(text);
  box->setToolTip(tip);
  connect(box, &QCheckBox::clicked, this, [this, text, set](bool on) {
    session_.editSelectedKernel(
        translateLabel("undo.toggle-option", {{"option", text.toStdString()}}),
        [&](Kernel& kernel) { set(kernel.options, on); });
  });
  return box;
}

void KernelOptionsSection::setMethod(TrafficMethod method) {
  session_.editSelectedKernel(translateLabel("undo.change-method"),
                              [method](Kernel& kernel) { kernel.options.method = method; });
}

void KernelOptionsSection::refresh() {
  const KernelResult* result = getSelectedSource(session_) ? session_.selectedResult() : nullptr;
  setContentVisible(result && result->nest);
  if (!result || !result->nest) return;
  const KernelOptions& options = session_.selectedKernel()->options;
  const Machine& machine = session_.scene().machine;
  writeAllocate_->setEnabled(machine.writeAllocate);
  writeAllocate_->setChecked(machine.writeAllocate && !options.streamingStores);
  // A machine without cache figures has an ideal cache, which always starts cold.
  cold_->setEnabled(!machine.caches.empty());
  cold_->setChecked(options.cold || machine.caches.empty());
  reorder_->setChecked(options.reorderSums);

  indirect_->setVisible(hasIndirectAccess(*result->nest));
  indirect_->setEnumChoices(
      {{IndirectPattern::Sequential, translateLabel("options.sequential-choice")},
       {IndirectPattern::Banded, translateLabel("options.banded-choice")},
       {IndirectPattern::Random, translateLabel("options.random-choice")}},
      options.indirect,
      translateLabel(options.indirect == IndirectPattern::Sequential ? "options.sequential"
                     : options.indirect == IndirectPattern::Banded   ? "options.banded"
                                                                     : "options.random"));

  method_->setVisible(!machine.caches.empty());
  method_->setEnumChoices({{TrafficMethod::Model, translateLabel("options.model")},
                           {TrafficMethod::Sampled, translateLabel("options.sampled")},
                           {TrafficMethod::Full, translateLabel("options.full")}},
                          options.method,
                          translateBuiltIn(getEnumName(options.method).displayName));
  const auto formatLocation = [](const std::string& link) {
    return link.empty() ? translateLabel("options.local-data")
                        : translateLabel("options.linked-data", {{"link", translateText(link)}});
  };
  QStringList locations{formatLocation("")};
  for (const LinkRate& link : machine.links) locations << formatLocation(link.name);
  const QString location = formatLocation(options.link);
  link_->setVisible(!machine.links.empty() || !options.link.empty());
  link_->setChoices(locations, static_cast<int>(locations.indexOf(location)), location);
  simulation_->setVisible(options.method == TrafficMethod::Full && result->refining);
  if (simulation_->isHidden()) progress_->setValue(0);
}

} // namespace rafter::ui
