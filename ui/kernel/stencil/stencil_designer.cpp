#include "ui/kernel/stencil/stencil_designer.h"

#include "core/base/locale.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <algorithm>
#include <array>

namespace rafter::ui {
namespace {

constexpr std::array stencilLanguages{Language::C, Language::Python, Language::Fortran};

} // namespace

StencilDesigner::StencilDesigner(Session& session, QWidget* parent)
    : KernelPanelSection(session, parent, 0), designer_(new QWidget),
      placeholder_(makePlaceholderPage(
          translateLabel("stencil.not-a-stencil"), translateLabel("stencil.add"),
          [this] { addKernelToScene(session_, makeStencilKernel()); })),
      grid_(new StencilGrid), note_(makeLabel(translateLabel("stencil.derived"), TextRole::Muted)) {
  auto* layout = new QVBoxLayout(designer_);
  layout->setContentsMargins({});
  layout->setSpacing(6);
  layout->addLayout(makeShapeControls());
  layout->addWidget(grid_);
  layout->addLayout(makeCodeControls());
  layout->addWidget(note_);
  body_->addWidget(designer_);
  body_->addWidget(placeholder_);
  connect(grid_, &StencilGrid::toggled, this, [this](const StencilCell& cell) {
    editStencil([&](Stencil& stencil) {
      if (stencil.cells.insert(cell).second || stencil.cells.size() == 1) return;
      stencil.cells.erase(cell);
    });
  });
}

QLayout* StencilDesigner::makeShapeControls() {
  auto* row = new QHBoxLayout;
  row->setSpacing(1);
  const auto addButton = [&](const QString& text, const auto& clicked) {
    QToolButton* button = makeToolButton(text);
    button->setCheckable(true);
    connect(button, &QToolButton::clicked, this, clicked);
    row->addWidget(button);
    return button;
  };
  for (const int count : {1, 2, 3})
    dimensions_.push_back(
        addButton(translateLabel("stencil.dimensions", {{"dimensions", count}}), [this, count] {
          editStencil(
              [count](Stencil& stencil) { stencil = setStencilDimensions(stencil, count); });
        }));
  row->addStretch();
  star_ = addButton(translateLabel("stencil.star"),
                    [this] { setShape(false, getStencilRadius(*stencil_)); });
  box_ = addButton(translateLabel("stencil.box"),
                   [this] { setShape(true, getStencilRadius(*stencil_)); });
  radius_ = new DropdownLink(translateLabel("stencil.radius"),
                             [this](int choice) { setShape(box_->isChecked(), choice + 1); });
  row->addSpacing(8);
  row->addWidget(radius_);
  return row;
}

QLayout* StencilDesigner::makeCodeControls() {
  weights_ = new DropdownLink(translateLabel("stencil.coefficients"), [this](int choice) {
    editStencil(
        [choice](Stencil& stencil) { stencil.weights = static_cast<Stencil::Weights>(choice); });
  });
  sweep_ = new DropdownLink(translateLabel("stencil.sweep"), [this](int choice) {
    editStencil([choice](Stencil& s) { s.inPlace = choice == 1; });
  });
  type_ = new DropdownLink(translateLabel("stencil.element-type"), [this](int choice) {
    editStencil([choice](Stencil& s) { s.isSinglePrecision = choice == 0; });
  });
  language_ = new DropdownLink(translateLabel("stencil.language"), [this](int choice) {
    editStencil([choice](Stencil& s) {
      s.language = stencilLanguages.at(static_cast<std::size_t>(choice));
    });
  });
  auto* row = new QHBoxLayout;
  row->setSpacing(10);
  row->addWidget(weights_);
  row->addStretch();
  row->addWidget(sweep_);
  row->addWidget(type_);
  row->addWidget(language_);
  return row;
}

void StencilDesigner::setShape(bool box, int radius) {
  editStencil([&](Stencil& stencil) {
    stencil.cells = (box ? makeBoxCells : makeStarCells)(stencil.dimensions, std::max(1, radius));
  });
}

void StencilDesigner::editStencil(const std::function<void(Stencil&)>& edit) {
  if (!stencil_ || !getSelectedSource(session_)) return;
  const Stencil before = *stencil_;
  edit(*stencil_);
  const Stencil after = *stencil_;
  if (after != before)
    session_.editSelectedKernel(translateLabel("undo.change-stencil"), [&](Kernel& kernel) {
      kernel.definition = KernelSource{.text = generateStencilCode(after)};
      if (kernel.name == formatStencilName(before) || hasGalleryName(kernel) ||
          isGeneratedInAnyLocale(kernel.name, [&] { return formatStencilName(before); }))
        kernel.name = formatStencilName(after);
      if (after.dimensions != before.dimensions) kernel.sizes.clear();
    });
  refresh();
}

// The designer's own code needs no parse, so the picture never lags behind a click.
void StencilDesigner::updateStencilFromCode() {
  const KernelSource* source = getSelectedSource(session_);
  const bool isGeneratedCode = source && stencil_ && generateStencilCode(*stencil_) == source->text;
  note_->setVisible(!isGeneratedCode);
  if (isGeneratedCode) {
    recognizedNest_.reset();
    return;
  }
  const KernelResult* result = getUnredactedResult(session_);
  if (!source || !result || !result->analysis || result->stale) {
    stencil_.reset();
    recognizedNest_.reset();
  } else if (result->nest != recognizedNest_) {
    recognizedNest_ = result->nest;
    stencil_ = recognizeStencil(*result->nest, result->analysis->sizeValues);
    if (stencil_ && std::ranges::contains(stencilLanguages, result->nest->language))
      stencil_->language = result->nest->language;
    // Each pass of an unfused expression has only a part of the stencil.
    if (std::ranges::contains(result->nest->assumptions, "python.unfused", &Message::id))
      stencil_.reset();
    note_->setVisible(!stencil_ || generateStencilCode(*stencil_) != source->text);
  }
}

void StencilDesigner::refresh() {
  try {
    updateStencilFromCode();
  } catch (const InputError&) {
    stencil_.reset();
  }
  designer_->setVisible(stencil_.has_value());
  placeholder_->setVisible(!stencil_);
  if (stencil_) showStencil(*stencil_);
}

void StencilDesigner::showStencil(const Stencil& stencil) {
  const int radius = getStencilRadius(stencil);
  grid_->setStencil(stencil, currentStyle(),
                    currentStyle().seriesColor(session_.scene().selectedKernelId));
  for (int i = 0; i < 3; ++i)
    dimensions_[static_cast<std::size_t>(i)]->setChecked(stencil.dimensions == i + 1);
  star_->setChecked(stencil.cells == makeStarCells(stencil.dimensions, radius));
  box_->setChecked(!star_->isChecked() &&
                   stencil.cells == makeBoxCells(stencil.dimensions, radius));
  box_->setEnabled(stencil.dimensions > 1);
  QStringList radii;
  for (const int choice : {1, 2, 3, 4})
    radii << translateLabel("stencil.radius-choice", {{"radius", choice}});
  radius_->setChoices(radii, radius - 1,
                      translateLabel("stencil.current-radius", {{"radius", radius}}));
  using enum Stencil::Weights;
  weights_->setEnumChoices({{Shared, translateLabel("stencil.shared-choice")},
                            {Constant, translateLabel("stencil.constant-choice")},
                            {Varying, translateLabel("stencil.varying-choice")}},
                           stencil.weights,
                           stencil.weights == Shared     ? translateLabel("stencil.shared")
                           : stencil.weights == Constant ? translateLabel("stencil.constant")
                                                         : translateLabel("stencil.varying"));
  sweep_->setChoices(
      {translateLabel("stencil.jacobi-choice"), translateLabel("stencil.in-place-choice")},
      stencil.inPlace ? 1 : 0,
      stencil.inPlace ? translateLabel("stencil.in-place") : translateLabel("stencil.jacobi"));
  type_->setChoices({"float", "double"}, stencil.isSinglePrecision ? 0 : 1,
                    stencil.isSinglePrecision ? "float" : "double");
  const auto language = std::ranges::find(stencilLanguages, stencil.language);
  language_->setChoices({"C", "Python", "Fortran"},
                        static_cast<int>(language - stencilLanguages.begin()),
                        getEnumName(stencil.language).displayName);
}

} // namespace rafter::ui
