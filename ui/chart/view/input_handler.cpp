#include "ui/chart/view/input_handler.h"

#include "core/figure/edits.h"
#include "ui/chart/paint/style_mapping.h"
#include "ui/chart/view/commands.h"
#include "ui/chart/view/context_menu.h"
#include "ui/chart/view/note_editor.h"
#include "ui/chart/view/readout.h"
#include "ui/theme/translate.h"

#include <QMimeData>
#include <QMouseEvent>

namespace rafter::ui {

bool ChartInputHandler::handleEvent(QEvent& event) {
  switch (event.type()) {
  case QEvent::MouseButtonPress:
  case QEvent::MouseButtonRelease:
  case QEvent::MouseButtonDblClick:
  case QEvent::MouseMove: return handleMouse(static_cast<QMouseEvent&>(event));
  case QEvent::DragEnter:
  case QEvent::DragMove:
  case QEvent::Drop: return handleDrop(static_cast<QDropEvent&>(event));
  case QEvent::KeyPress: return handleKey(static_cast<QKeyEvent&>(event));
  case QEvent::Wheel: handleWheel(static_cast<QWheelEvent&>(event)); return true;
  case QEvent::NativeGesture: {
    const auto& pinch = static_cast<QNativeGestureEvent&>(event);
    if (pinch.gestureType() != Qt::ZoomNativeGesture) return false;
    zoomAt(pinch.position(), std::exp(pinch.value()));
    return true;
  }
  case QEvent::ContextMenu: {
    const auto& menuEvent = static_cast<QContextMenuEvent&>(event);
    const bool byMouse = menuEvent.reason() == QContextMenuEvent::Mouse;
    showMenu(menuEvent.pos(),
             byMouse ? std::optional(toPixelPoint(menuEvent.pos())) : std::nullopt);
    return true;
  }
  case QEvent::FocusIn: {
    const Qt::FocusReason reason = static_cast<QFocusEvent&>(event).reason();
    focusByKeyboard_ = reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason;
    return false;
  }
  case QEvent::Leave: setPointerPosition({}); return false;
  default: return false;
  }
}

bool ChartInputHandler::handleMouse(QMouseEvent& event) {
  const figure::PixelPoint position = toPixelPoint(event.position());
  if (event.type() == QEvent::MouseMove) {
    if (drag_) drag_->moveTo(position);
    setPointerPosition(position);
    return true;
  }
  if (event.button() != Qt::LeftButton) return false;
  if (event.type() == QEvent::MouseButtonRelease && drag_) drag_->dropAt(position);
  endDrag();
  if (event.type() == QEvent::MouseButtonPress)
    drag_.emplace(session_, animator_, position, event.modifiers().testFlag(Qt::ShiftModifier));
  if (event.type() == QEvent::MouseButtonDblClick) handleDoubleClick(position);
  chart_.update();
  return true;
}

void ChartInputHandler::endDrag() {
  if (drag_) drag_->finish();
  drag_.reset();
}

void ChartInputHandler::handleDoubleClick(figure::PixelPoint position) {
  using Kind = figure::HitTarget::Kind;
  const figure::HitTarget target =
      figure::hitTest(animator_.displayList(), animator_.figure(), position).target;
  const figure::Projection& projection = animator_.displayList().projection;
  if (target.kind == Kind::Note) return editNote(target.index, projection.toData(position));
  if (target.kind >= Kind::Title)
    return showTitlesDialog(session_, &chart_,
                            static_cast<int>(target.kind) - static_cast<int>(Kind::Title));
  if (target.kind != Kind::Marker && projection.plot().contains(position) &&
      !session_.scene().view.acceptsGuess)
    addKernelAt(session_, projection.toData(position).x);
}

// The main window handles file drops: an event that is ignored here propagates to it.
bool ChartInputHandler::handleDrop(QDropEvent& event) {
  const std::optional<Kernel> kernel =
      makeGalleryKernel(event.mimeData()->data(galleryKernelMime).toStdString());
  if (!kernel) {
    event.ignore();
    return true;
  }
  event.acceptProposedAction();
  if (event.type() == QEvent::Drop)
    session_.editScene(translateLabel("label.add-kernel"),
                       [&](Scene& scene) { scene.addKernel(*kernel); });
  return true;
}

void ChartInputHandler::zoomAt(QPointF position, double factor) {
  const figure::DataPoint pointerPosition =
      animator_.displayList().projection.toData(toPixelPoint(position));
  animator_.skipNextAnimation();
  zoomChart(session_, factor, pointerPosition);
}

// A wheel zooms. Two fingers on a touchpad pan, and zoom with Ctrl or a pinch.
void ChartInputHandler::handleWheel(const QWheelEvent& event) {
  if (drag_) return;
  const bool touchpad = event.phase() != Qt::NoScrollPhase ||
                        event.deviceType() == QInputDevice::DeviceType::TouchPad;
  const bool pans =
      (touchpad || event.angleDelta().y() == 0) && !event.modifiers().testFlag(Qt::ControlModifier);
  if (event.angleDelta().isNull() && event.pixelDelta().isNull()) return;
  if (!pans) return zoomAt(event.position(), std::pow(zoomStep, event.angleDelta().y() / 120.0));
  const QPointF moved =
      event.pixelDelta().isNull() ? QPointF(event.angleDelta()) / 3 : QPointF(event.pixelDelta());
  const figure::Rect plot = animator_.displayList().projection.plot();
  animator_.skipNextAnimation();
  panChart(session_, -moved.x() / plot.width(), moved.y() / plot.height());
}

figure::DataPoint ChartInputHandler::getPointerDataPoint() {
  const figure::Projection& projection = animator_.displayList().projection;
  return pointer_ && projection.plot().contains(*pointer_) ? projection.toData(*pointer_)
                                                           : getAxesCenter(projection.axes());
}

bool ChartInputHandler::handleArrowKey(figure::PixelPoint direction,
                                       Qt::KeyboardModifiers modifiers) {
  const double step = std::exp2((direction.x - direction.y) / 4);
  const bool pointing = session_.scene().view.acceptsGuess || modifiers.testFlag(Qt::AltModifier);
  if (modifiers.testFlag(Qt::ControlModifier)) {
    scaleRoof(session_, direction.x != 0, std::exp2(-(direction.x + direction.y) / 4));
  } else if (modifiers.testFlag(Qt::ShiftModifier) && !pointing) {
    if (direction.x != 0) scaleKernelIntensity(session_, step);
  } else if (presenting_ && !modifiers.testAnyFlags(Qt::ShiftModifier | Qt::AltModifier)) {
    return false;
  } else if (pointing) {
    const figure::DataPoint from = getPointerDataPoint();
    const figure::Projection& projection = animator_.displayList().projection;
    const figure::PixelPoint to =
        projection.toPixel(direction.x != 0 ? figure::DataPoint{from.x * step, from.y}
                                            : figure::DataPoint{from.x, from.y * step});
    if (projection.plot().contains(to)) setPointerPosition(to);
  } else {
    panChart(session_, direction.x / 12, -direction.y / 12);
  }
  return true;
}

bool ChartInputHandler::handleKey(const QKeyEvent& event) {
  if (drag_) return false;
  switch (event.key()) {
  case Qt::Key_Left: return handleArrowKey({-1, 0}, event.modifiers());
  case Qt::Key_Right: return handleArrowKey({1, 0}, event.modifiers());
  case Qt::Key_Up: return handleArrowKey({0, -1}, event.modifiers());
  case Qt::Key_Down: return handleArrowKey({0, 1}, event.modifiers());
  default: break;
  }
  const Scene& scene = session_.scene();
  if (scene.view.acceptsGuess && (event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter)) {
    makeGuess(session_, getPointerDataPoint());
    return true;
  }
  if (event.modifiers().testFlag(Qt::ControlModifier)) return false;
  switch (event.key()) {
  case Qt::Key_Plus:
  case Qt::Key_Equal: zoomChart(session_, zoomStep); break;
  case Qt::Key_Minus: zoomChart(session_, 1 / zoomStep); break;
  case Qt::Key_0: lockAxes(session_, false); break;
  case Qt::Key_Escape: session_.selectKernel(0); break;
  case Qt::Key_Comma: selectNextKernel(session_, -1); break;
  case Qt::Key_Period:
    if (presenting_) return false; // a clicker's "blank"
    selectNextKernel(session_, 1);
    break;
  case Qt::Key_K: addKernelAt(session_, getPointerDataPoint().x); break;
  case Qt::Key_N: editNote(scene.view.notes.size(), getPointerDataPoint()); break;
  case Qt::Key_Delete: removeKernel(session_, scene.selectedKernelId); break;
  default: return false;
  }
  return true;
}

void ChartInputHandler::editNote(std::size_t index, figure::DataPoint position) {
  const figure::PixelPoint editorPosition = animator_.displayList().projection.toPixel(
      figure::isPlottable(position) ? position : getPointerDataPoint());
  openNoteEditor(session_, chart_, index, position, toQPoint(editorPosition).toPoint());
}

// With nothing pointed at, the menu is about the selected kernel.
void ChartInputHandler::showMenu(QPoint menuPosition,
                                 std::optional<figure::PixelPoint> pointerPosition) {
  endDrag();
  pointer_ = pointerPosition;
  const figure::Figure& visibleFigure = animator_.figure();
  figure::HitTarget target;
  if (pointerPosition)
    target = figure::hitTest(animator_.displayList(), visibleFigure, *pointerPosition).target;
  else if (const figure::Marker* marker =
               visibleFigure.findPrimaryMarker(visibleFigure.selectedKernelId))
    target = {figure::HitTarget::Kind::Marker,
              static_cast<std::size_t>(marker - visibleFigure.markers.data())};
  auto* menu = new QMenu(&chart_);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  fillContextMenu(
      *menu, session_, visibleFigure, target, getPointerDataPoint(),
      [this](std::size_t index, figure::DataPoint position) { editNote(index, position); });
  setPointerPosition({});
  menu->popup(chart_.mapToGlobal(menuPosition));
}

void ChartInputHandler::setPointerPosition(std::optional<figure::PixelPoint> position) {
  pointer_ = position;
  if (position && !drag_)
    chart_.setCursor(
        selectCursor(figure::hitTest(animator_.displayList(), animator_.figure(), *position),
                     animator_.figure(), session_.scene()));
  chart_.update();
}

void ChartInputHandler::paint(QPainter& painter, const Style& style) {
  const figure::DisplayList& displayList = animator_.displayList();
  const figure::Figure& visibleFigure = animator_.figure();
  if (focusByKeyboard_ && chart_.hasFocus()) {
    painter.setPen(QPen(style.accentColor, 2));
    painter.drawRect(chart_.rect().adjusted(1, 1, -1, -1));
  }
  if (const auto arrow = drag_ ? drag_->getPendingArrow() : std::nullopt) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(makePen(figure::LineStyle::DashedCurve, {}, style, displayList.scale));
    painter.drawLine(toQPoint(arrow->from), toQPoint(arrow->to));
  }
  if (drag_ || !readoutShown_ || !pointer_ || !displayList.projection.plot().contains(*pointer_))
    return;

  const figure::DataPoint dataPoint = displayList.projection.toData(*pointer_);
  const double intensity = figure::roundDraggedValue(dataPoint.x);
  std::vector<std::string> lines;
  if (session_.scene().view.acceptsGuess) { // the min() would answer the question
    paintCrosshair(painter, displayList, *pointer_, style);
    lines = {visibleFigure.units.formatRate(figure::roundDraggedValue(dataPoint.y)),
             visibleFigure.units.formatIntensityValue(intensity) + " " +
                 visibleFigure.units.intensityUnit()};
  } else if (const figure::HitResult hit = figure::hitTest(displayList, visibleFigure, *pointer_);
             hit.target != figure::HitTarget{}) {
    lines =
        figure::describeTarget(hit.target, visibleFigure, session_.scene(), session_.allResults());
  } else if (const std::optional<double> rate =
                 figure::evaluateRoofline(visibleFigure, intensity)) {
    paintCrosshair(painter, displayList, displayList.projection.toPixel({intensity, *rate}), style);
    lines = figure::describeIntensity(visibleFigure, intensity);
  }
  paintReadout(painter, displayList, *pointer_, lines, style);
}

} // namespace rafter::ui
