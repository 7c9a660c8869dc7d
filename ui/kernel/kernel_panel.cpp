#include "ui/kernel/kernel_panel.h"

#include "core/kernel/stencil.h"
#include "ui/kernel/code/code_choices.h"
#include "ui/kernel/code/kernel_margin.h"
#include "ui/kernel/code_editor.h"
#include "ui/kernel/numeric_kernel_form.h"
#include "ui/kernel/results/derivation_table.h"
#include "ui/kernel/results/kernel_options_section.h"
#include "ui/kernel/results/remarks.h"
#include "ui/kernel/results/sequence_section.h"
#include "ui/kernel/results/verdict_card.h"
#include "ui/kernel/size_sliders.h"
#include "ui/kernel/stencil/stencil_designer.h"
#include "ui/theme/pane_splitter.h"
#include "ui/theme/translate.h"

namespace rafter::ui {
namespace {

enum KernelTab : std::uint8_t { CodeTab, StencilTab, NumbersTab };

Kernel copyAsNumbers(const Kernel& kernel, const Analysis& analysis) {
  NumericKernel numbers{
      .flops = analysis.flops, .precision = analysis.precision, .unit = analysis.unit};
  if (analysis.link) {
    numbers.link = analysis.link->rate.name;
    numbers.linkBytes = analysis.link->bytes;
  }
  for (const MemoryLevel level : allLevels)
    if (const auto& traffic = analysis.traffic.levels[level]; traffic && traffic->bytes.total() > 0)
      numbers.bytes[level] = traffic->bytes.total();
  return {.name = translateMessage("kernels.numbers-copy-name", {{"name", kernel.name}}),
          .definition = numbers};
}

QWidget* makeEditorFrame(Session& session, CodeEditor* editor) {
  auto* frame = new QFrame;
  frame->setProperty("role", "card");
  auto* layout = new QHBoxLayout(frame);
  layout->setContentsMargins(2, 3, 2, 3);
  layout->setSpacing(0);
  layout->addWidget(new KernelMargin(session, editor));
  layout->addWidget(editor, 1);
  editor->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  return frame;
}

void collectTabStops(const QLayout& layout, QWidgetList& stops) {
  for (int i = 0; i < layout.count(); ++i) {
    QWidget* widget = layout.itemAt(i)->widget();
    if (widget && (widget->focusPolicy() & Qt::TabFocus) != 0) stops << widget;
    if (const QLayout* inner = widget ? widget->layout() : layout.itemAt(i)->layout())
      collectTabStops(*inner, stops);
  }
}

} // namespace

KernelPanel::KernelPanel(Session& session, QWidget* parent)
    : SessionWidget(session, parent), tabs_(new QTabBar), scrollArea_(new QScrollArea),
      editor_(new CodeEditor(session)), designer_(new StencilDesigner(session)),
      numbers_(new NumericKernelForm(session)) {
  for (const QString& name :
       {translateLabel("kernels.code-tab"), translateLabel("kernels.stencil-tab"),
        translateLabel("kernels.numbers-tab")})
    tabs_->addTab(name);
  tabs_->setAccessibleName(translateLabel("kernels.input-mode"));
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(false);
  connect(tabs_, &QTabBar::currentChanged, this, &KernelPanel::showPage);
  language_ = new DropdownLink(translateLabel("kernels.language"), [this](int choice) {
    editSelectedSource(
        session_, translateLabel("undo.change-language"),
        [choice](KernelSource& source) { source.language = static_cast<Language>(choice); });
  });
  connect(&session, &Session::kernelCreated, this, &KernelPanel::focusInput);
  editorFrame_ = makeEditorFrame(session, editor_);
  codeChoices_ = new CodeChoices(session);
  codePlaceholder_ =
      makePlaceholderPage(translateLabel("kernels.no-code"), translateLabel("kernels.add-code"),
                          [this] { addKernelToScene(session_, makeCodeKernel()); });
  numbersPlaceholder_ = makePlaceholderPage(
      translateLabel("kernels.no-numbers"), translateLabel("kernels.add-numbers"),
      [this] { addKernelToScene(session_, makeNumericKernel()); });
  copyPlaceholder_ = makePlaceholderPage(
      translateLabel("kernels.counted-from-code"), translateLabel("kernels.add-numbers-copy"),
      [this] {
        addKernelToScene(session_,
                         copyAsNumbers(*session_.selectedKernel(), *getSelectedAnalysis(session_)));
      });

  auto* page = new QWidget;
  page->setProperty("role", "page");
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(0, 0, 2, 6);
  column->setSpacing(0);
  for (QWidget* part : std::initializer_list<QWidget*>{
           codeChoices_, codePlaceholder_, designer_, numbers_, numbersPlaceholder_,
           copyPlaceholder_, new SizeSliders(session), new VerdictCard(session),
           new DerivationTable(session), new SequenceSection(session), new AdviceList(session),
           new KernelOptionsSection(session), new AssumptionList(session)})
    column->addWidget(part);
  column->addStretch(1);
  scrollArea_->setWidget(page);
  scrollArea_->setWidgetResizable(true);
  scrollArea_->setFocusPolicy(Qt::NoFocus);
  scrollArea_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  page->setAutoFillBackground(false);
  page->installEventFilter(this);
  page->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

  auto* top = new QHBoxLayout;
  top->addWidget(tabs_);
  top->addStretch();
  top->addWidget(language_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(8);
  layout->addLayout(top);
  constexpr double maxEditorFraction = 0.4; // so that the derivation stays visible
  layout->addWidget(new PaneSplitter(editorFrame_, editorFrame_, maxEditorFraction, scrollArea_),
                    1);
  setMinimumWidth(290);
}

void KernelPanel::focusInput() {
  if (editor_->isVisible()) return editor_->setFocus();
  for (QLineEdit* field : numbers_->findChildren<QLineEdit*>())
    if (field->isVisible()) return field->setFocus(Qt::TabFocusReason);
}

// Rows are made as they are needed, which would put them last in the window's tab order.
bool KernelPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::LayoutRequest && event->type() != QEvent::Show) return false;
  QWidgetList stops{tabs_, language_, editor_};
  collectTabStops(*scrollArea_->widget()->layout(), stops);
  for (int i = 1; i < stops.size(); ++i) setTabOrder(stops[i - 1], stops[i]);
  return false;
}

void KernelPanel::refresh() {
  const int selected = session_.scene().selectedKernelId;
  if (std::exchange(kernelId_, selected) != selected && session_.selectedKernel()) {
    const KernelSource* source = getSelectedSource(session_);
    if (!source)
      tabs_->setCurrentIndex(NumbersTab);
    else if (source->text == std::get<KernelSource>(makeStencilKernel().definition).text)
      tabs_->setCurrentIndex(StencilTab);
    else
      tabs_->setCurrentIndex(CodeTab);
  }
  showPage();
}

void KernelPanel::showPage() {
  const int tab = tabs_->currentIndex();
  const KernelSource* source = getSelectedSource(session_);
  const Analysis* analysis = getSelectedAnalysis(session_);
  const bool canCopyAsNumbers = source && analysis && analysis->flops > 0;
  editorFrame_->setVisible(tab == CodeTab && source);
  codeChoices_->setVisible(tab == CodeTab && source);
  codePlaceholder_->setVisible(tab == CodeTab && !source);
  designer_->setVisible(tab == StencilTab);
  numbers_->setVisible(tab == NumbersTab && getSelectedNumbers(session_));
  copyPlaceholder_->setVisible(tab == NumbersTab && canCopyAsNumbers);
  numbersPlaceholder_->setVisible(tab == NumbersTab && !canCopyAsNumbers &&
                                  !getSelectedNumbers(session_));
  language_->setVisible(tab == CodeTab && source);
  if (!source) return;

  QStringList languages;
  for (const char* name : enumDisplayNames<Language>) languages << translateBuiltIn(name);
  const KernelResult* result = session_.selectedResult();
  const bool detected = source->language == Language::Detect && result && result->nest;
  language_->setChoices(
      languages, static_cast<int>(source->language),
      languages[static_cast<int>(detected ? result->nest->language : source->language)]);
}

} // namespace rafter::ui
