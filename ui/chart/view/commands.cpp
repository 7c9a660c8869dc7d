#include "ui/chart/view/commands.h"

#include "core/figure/edits.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>

#include <algorithm>

namespace rafter::ui {
namespace {

figure::Figure buildCurrentFigure(const Session& session) {
  return figure::buildFigure(session.scene(), session.allResults());
}

} // namespace

void editView(Session& session, const QString& text,
              const std::function<void(ViewSettings&)>& change, const QString& mergeKey) {
  session.editScene(text, [&](Scene& scene) { change(scene.view); }, mergeKey);
}

void changeFontScale(Session& session, std::optional<int> stepCount) {
  editView(session, translateLabel("undo.font-size"), [stepCount](ViewSettings& view) {
    view.scale = stepCount ? std::clamp(view.scale + 0.125 * *stepCount, 0.625, 2.5) : 1;
  });
}

AxisRanges getCurrentAxes(const Session& session) {
  const std::optional<AxisRanges>& locked = session.scene().view.axes;
  return locked ? figure::clampAxisRanges(*locked)
                : figure::computeFittedAxes(session.scene(), session.allResults());
}

figure::DataPoint getAxesCenter(const AxisRanges& axes) {
  return {std::sqrt(axes.left * axes.right), std::sqrt(axes.bottom * axes.top)};
}

void zoomChart(Session& session, double factor, std::optional<figure::DataPoint> fixedPoint) {
  const AxisRanges axes = getCurrentAxes(session);
  const AxisRanges next = figure::zoomAxes(axes, fixedPoint.value_or(getAxesCenter(axes)), factor);
  editView(
      session, translateLabel("undo.zoom"), [&](ViewSettings& view) { view.axes = next; },
      "chart axes");
}

void panChart(Session& session, double widths, double heights) {
  const AxisRanges next = figure::panAxes(getCurrentAxes(session), widths, heights);
  editView(
      session, translateLabel("undo.move-axes"), [&](ViewSettings& view) { view.axes = next; },
      "chart axes");
}

void lockAxes(Session& session, bool locked) {
  const auto axes = locked ? std::optional(getCurrentAxes(session)) : std::nullopt;
  editView(session, locked ? translateLabel("canvas.lock-name") : translateLabel("undo.fit-axes"),
           [&](ViewSettings& view) { view.axes = axes; });
}

void addKernelAt(Session& session, double intensity) {
  const figure::Figure visibleFigure = buildCurrentFigure(session);
  if (visibleFigure.units.iterations) {
    emit session.noticePosted(translateLabel("notice.no-iterations"));
    return;
  }
  const figure::RooflineLine* peak = visibleFigure.findPeakLine();
  ComputeMode mode;
  if (peak != nullptr && peak->precision && isNumberFormat(*peak->precision))
    mode = {*peak->precision, peak->unit};
  session.editScene(translateLabel("label.add-kernel"),
                    [&](Scene& scene) { figure::addNumericKernel(scene, intensity, mode); });
}

void removeKernel(Session& session, int id) {
  session.editScene(translateLabel("undo.remove-a-kernel"),
                    [id](Scene& scene) { scene.removeKernel(id); });
}

void selectNextKernel(Session& session, int step) {
  const std::vector<Kernel>& kernels = session.scene().kernels;
  if (kernels.empty()) return;
  const auto count = std::ssize(kernels);
  const auto currentIndex =
      std::ranges::find(kernels, session.scene().selectedKernelId, &Kernel::id) - kernels.begin();
  session.selectKernel(
      kernels[currentIndex == count ? 0 : (currentIndex + step + count) % count].id);
}

void scaleKernelIntensity(Session& session, double factor) {
  const figure::Figure visibleFigure = buildCurrentFigure(session);
  const figure::Marker* marker = visibleFigure.findPrimaryMarker(visibleFigure.selectedKernelId);
  if (marker == nullptr) return;
  if (!figure::isMovable(session.scene(), *marker)) {
    emit session.noticePosted(translateLabel("notice.derived-position"));
    return;
  }
  session.editScene(
      translateLabel("undo.move-kernel"),
      [&](Scene& scene) { figure::moveKernel(scene, *marker, marker->position.x * factor); },
      "chart kernel");
}

void scaleRoof(Session& session, bool sloped, double factor) {
  const figure::Figure visibleFigure = buildCurrentFigure(session);
  const figure::RooflineLine* roof =
      sloped ? visibleFigure.findSlopeLine() : visibleFigure.findPeakLine();
  if (roof == nullptr) return;
  session.editScene(
      translateLabel("undo.move-roof"),
      [&](Scene& scene) { figure::moveRoof(scene, visibleFigure, *roof, roof->value * factor); },
      "chart roof");
}

void drawArrow(Session& session, int from, int to) {
  session.editScene(translateLabel("undo.draw-arrow"),
                    [=](Scene& scene) { figure::addArrow(scene, from, to); });
}

void makeGuess(Session& session, figure::DataPoint position) {
  const ChartNote guess{
      {}, figure::roundDraggedValue(position.x), figure::roundDraggedValue(position.y)};
  session.navigate(translateLabel("undo.guess"),
                   [&](Document& document) { document.scene.view.guess = guess; });
}

void restoreMachine(Session& session) {
  session.editScene(translateLabel("undo.restore-roofs"), figure::restoreRoofs);
}

void showTitlesDialog(Session& session, QWidget* parent, int field) {
  auto* dialog = new QDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(translateLabel("canvas.titles"));
  dialog->setMinimumWidth(420);
  auto* form = new QFormLayout(dialog);
  const figure::Figure visibleFigure = buildCurrentFigure(session);
  const auto addField = [&](const QString& name, std::string ViewSettings::* text,
                            const std::string& placeholder) {
    auto* edit = new QLineEdit(QString::fromStdString(session.scene().view.*text));
    edit->setAccessibleName(name);
    edit->setPlaceholderText(QString::fromStdString(placeholder));
    QObject::connect(edit, &QLineEdit::textEdited, &session,
                     [&session, text, name](const QString& typed) {
                       editView(
                           session, translateLabel("undo.edit-title"),
                           [&](ViewSettings& view) { view.*text = typed.toStdString(); }, name);
                     });
    form->addRow(name, edit);
    if (form->rowCount() == field + 1) edit->setFocus();
  };
  addField(translateLabel("canvas.title"), &ViewSettings::title, "");
  addField(translateLabel("canvas.horizontal-axis"), &ViewSettings::xTitle, visibleFigure.xTitle);
  addField(translateLabel("canvas.vertical-axis"), &ViewSettings::yTitle, visibleFigure.yTitle);
  form->addRow(makeLabel(translateLabel("canvas.titles-help"), TextRole::Muted));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(dialog, &QDialog::finished, &session, &Session::endMerge);
  form->addRow(buttons);
  dialog->open();
}

} // namespace rafter::ui
