#include "ui/theme/widgets.h"

#include <QMenu>

#include <algorithm>

namespace rafter::ui {

QLabel* makeLabel(const QString& text, TextRole role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(role != TextRole::Heading);
  label->setText(text);
  if (role == TextRole::Muted) label->setProperty("role", "muted");
  if (role == TextRole::Warning) label->setProperty("role", "warning");
  if (role == TextRole::Heading) {
    label->setProperty("role", "heading");
    QFont capitals;
    capitals.setCapitalization(QFont::AllUppercase);
    label->setFont(capitals);
  }
  return label;
}

QToolButton* makeToolButton(const QString& text, const char* role, const QString& name) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setAccessibleName(name.isEmpty() ? text : name);
  button->setToolTip(makePlainToolTip(name));
  button->setProperty("role", role);
  button->setCursor(Qt::PointingHandCursor);
  return button;
}

void attachMenu(QToolButton& button, QMenu* menu) {
  button.setPopupMode(QToolButton::InstantPopup);
  button.setMenu(menu);
  // The menu consumes the leave event, so the button would stay highlighted.
  QObject::connect(menu, &QMenu::aboutToHide, &button,
                   [&button] { button.setAttribute(Qt::WA_UnderMouse, false); });
}

QString escapeMnemonics(QString text) {
  return text.replace('&', "&&");
}

QString formatMenuText(const std::string& text) {
  constexpr int maxLength = 48;
  const QString line = QString::fromStdString(text).simplified();
  return escapeMnemonics(line.size() > maxLength ? line.left(maxLength) + "…" : line);
}

int measureWidestText(const QWidget& widget, const QStringList& texts) {
  int width = 0;
  for (const QString& text : texts)
    width = std::max(width, widget.fontMetrics().horizontalAdvance(text));
  return width;
}

void setStyleSheetIfChanged(QWidget& widget, const QString& sheet) {
  if (widget.styleSheet() != sheet) widget.setStyleSheet(sheet);
}

QString makePlainToolTip(const QString& text) {
  if (text.isEmpty()) return {};
  return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

DrawingWidget::DrawingWidget(QWidget* parent) : QWidget(parent), style_(makeStyle(Theme::Light)) {
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void DrawingWidget::setDrawing(Drawing drawing, const Style& style) {
  drawing_ = std::move(drawing);
  style_ = style;
  update();
}

void DrawingWidget::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), style_.baseColor);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
  if (drawing_) drawing_(painter, QRectF(rect()), style_);
}

} // namespace rafter::ui
