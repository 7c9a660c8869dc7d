#include "ui/kernel/code/code_choices.h"

#include "core/document/fusion.h"
#include "core/workspace/file_kernels.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <algorithm>
#include <ranges>

namespace rafter::ui {
namespace {

constexpr std::size_t maxShownDeclarations = 24;

const QStringList& getSelectableTypes() {
  static const QStringList types{"double", "float", "int", "long", "char"};
  return types;
}

QString formatPythonType(const std::string& type, int rank) {
  return QString::fromStdString(type) + "[" + QStringList(rank, ":").join(", ") + "]";
}

// The values of KernelSource::types to choose from. In Python they give the dimensions too.
QStringList listTypeChoices(const InferredDeclaration& declaration, Language language) {
  if (language != Language::Python) return getSelectableTypes();
  constexpr int maxListedRank = 4;
  QStringList choices;
  for (const char* type : {"float64", "float32", "float16", "int64", "int32"})
    choices << formatPythonType(type, declaration.dimensions);
  for (int rank = 0; rank <= maxListedRank; ++rank)
    choices << formatPythonType(declaration.type, rank);
  choices.removeDuplicates();
  return choices;
}

// A menu of thousands of functions is slow to fill and of no use, so it keeps those with a kernel.
std::vector<std::string> listFunctionChoices(const KernelResult& result) {
  constexpr std::size_t maxChoiceCount = 200;
  if (result.functions.size() <= maxChoiceCount) return result.functions;
  std::vector<std::string> names;
  for (const KernelCandidate& candidate : result.candidates)
    if (names.size() < maxChoiceCount && !std::ranges::contains(names, candidate.function))
      names.push_back(candidate.function);
  if (names.empty()) names.assign_range(result.functions | std::views::take(maxChoiceCount));
  return names;
}

QWidget* makeLabeledRow(const QString& label, QWidget* control) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins({});
  layout->addWidget(makeLabel(label, TextRole::Muted), 1);
  layout->addWidget(control);
  return row;
}

// "double a[4000][4000]"
QString formatDeclaration(const InferredDeclaration& declaration, const LoopNest& nest,
                          const std::vector<ArrayShape>& shapes) {
  QString text = QString::fromStdString(declaration.type + " " + declaration.name);
  const auto array = static_cast<std::size_t>(
      std::ranges::find(nest.arrays, declaration.name, &Array::name) - nest.arrays.begin());
  if (array >= shapes.size()) return text + QString("[]").repeated(declaration.dimensions);
  for (const std::int64_t extent : shapes[array].extents) text += QString("[%1]").arg(extent);
  return text;
}

} // namespace

CodeChoices::CodeChoices(Session& session, QWidget* parent)
    : KernelPanelSection(session, parent, 4), declarationRows_(new QWidget),
      declarationGrid_(new QGridLayout) {
  function_ = new DropdownLink(translateLabel("code.function"), [this](int choice) {
    const std::string name = functions_.at(static_cast<std::size_t>(choice));
    editSelectedSource(session_, translateLabel("undo.choose-function"),
                       [&](KernelSource& source) { source.function = name; });
  });
  functionRow_ = makeLabeledRow(translateLabel("code.function-label"), function_);
  lines_ = new DropdownLink(translateLabel("code.lines"),
                            [this](int) { analyzeLines(session_, std::nullopt); });
  linesRow_ = makeLabeledRow(translateLabel("code.lines-label"), lines_);
  allTypes_ = new DropdownLink(translateLabel("code.all-types"), [this](int choice) {
    setType("*", getSelectableTypes().at(choice));
  });

  auto* declarationsLayout = new QVBoxLayout(declarationRows_);
  declarationsLayout->setContentsMargins({});
  declarationsLayout->setSpacing(0);
  declarationsLayout->addWidget(makeLabeledRow(translateLabel("code.inferred"), allTypes_));
  declarationsLayout->addLayout(declarationGrid_);
  fuse_ = new QCheckBox(translateLabel("code.fuse"));
  connect(fuse_, &QCheckBox::clicked, this, [this](bool isChecked) {
    session_.editScene(translateLabel("undo.fuse"), [isChecked](Scene& scene) {
      setFusion(scene, scene.selectedKernelId, isChecked);
    });
  });
  body_->addWidget(fuse_);
  body_->addWidget(functionRow_);
  body_->addWidget(linesRow_);
  body_->addWidget(declarationRows_);
}

void CodeChoices::refresh() {
  const KernelResult* result = getSelectedSource(session_) ? session_.selectedResult() : nullptr;
  if (result) {
    fuse_->setVisible(result->nest && result->nest->language == Language::Python);
    fuse_->setChecked(getSelectedSource(session_)->fuse);
    showFunctions(*result);
    showInferredDeclarations(*result);
  }
  setContentVisible(result != nullptr && (!fuse_->isHidden() || !functionRow_->isHidden() ||
                                          !linesRow_->isHidden() || !declarationRows_->isHidden()));
}

void CodeChoices::showFunctions(const KernelResult& result) {
  functions_ = listFunctionChoices(result);
  std::string current = getSelectedSource(session_)->function;
  const bool isMissing = !current.empty() && !std::ranges::contains(result.functions, current);
  const std::optional<LineRange> chosenLines = getSelectedSource(session_)->lines;
  // The most likely kernel may be a part of a function too.
  const std::optional<LineRange> lines =
      chosenLines || !result.nest ? chosenLines : result.nest->lines;
  linesRow_->setVisible(lines.has_value());
  if (lines)
    lines_->setChoices(
        {translateLabel("code.likely-kernel")}, -1,
        lines->first == lines->last
            ? translateLabel("code.kernel-at-line", {{"line", lines->first}})
            : translateLabel("code.line-range", {{"first", lines->first}, {"last", lines->last}}));
  functionRow_->setVisible(!lines && functions_.size() > (isMissing ? 0U : 1U));
  if (current.empty() && result.nest) current = result.nest->function;
  QStringList names;
  for (const std::string& name : functions_) names << QString::fromStdString(name);
  const QString name = QString::fromStdString(current);
  function_->setChoices(names, static_cast<int>(names.indexOf(name)),
                        name.isEmpty() ? translateLabel("code.choose") : name);
}

void CodeChoices::showInferredDeclarations(const KernelResult& result) {
  declarations_ =
      result.nest ? result.nest->inferredDeclarations : std::vector<InferredDeclaration>();
  declarations_.resize(std::min(declarations_.size(), maxShownDeclarations));
  declarationRows_->setVisible(!declarations_.empty());
  if (declarations_.empty()) return;
  language_ = result.nest->language;
  allTypes_->setChoices({translateLabel("code.all-double"), translateLabel("code.all-float")}, -1,
                        translateLabel("code.change-all"));
  const auto shapes = result.analysis
                          ? computeArrayShapes(*result.nest, result.analysis->sizeValues)
                          : std::vector<ArrayShape>();

  for (std::size_t i = declarationLinks_.size(); i < declarations_.size(); ++i)
    declarationLinks_.push_back(new DropdownLink({}, [this, i](int choice) {
      const InferredDeclaration& declaration = declarations_.at(i);
      setType(declaration.name, listTypeChoices(declaration, language_).at(choice));
    }));
  int maxWidth = 1;
  for (std::size_t i = 0; i < declarations_.size(); ++i) {
    const InferredDeclaration& declaration = declarations_[i];
    declarationLinks_[i]->setAccessibleName(
        translateLabel("code.type-of", {{"name", declaration.name}}));
    QStringList choices = listTypeChoices(declaration, language_);
    const auto current = static_cast<int>(choices.indexOf(
        language_ == Language::Python ? formatPythonType(declaration.type, declaration.dimensions)
                                      : QString::fromStdString(declaration.type)));
    declarationLinks_[i]->setChoices(choices.replaceInStrings("[]", ""), current,
                                     formatDeclaration(declaration, *result.nest, shapes));
    maxWidth = std::max(maxWidth, declarationLinks_[i]->sizeHint().width());
  }
  const int columns = std::clamp(width() / maxWidth, 1, 3);
  for (int i = 0; i < std::ssize(declarationLinks_); ++i) {
    DropdownLink* link = declarationLinks_[static_cast<std::size_t>(i)];
    declarationGrid_->removeWidget(link);
    declarationGrid_->addWidget(link, i / columns, i % columns, Qt::AlignLeft);
    link->setVisible(i < std::ssize(declarations_));
  }
}

void CodeChoices::setType(const std::string& name, const QString& type) {
  editSelectedSource(session_, translateLabel("undo.change-type"), [&](KernelSource& source) {
    if (name == "*") source.types.clear();
    source.types[name] = type.toStdString();
  });
}

} // namespace rafter::ui
