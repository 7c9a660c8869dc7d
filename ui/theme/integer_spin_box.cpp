#include "ui/theme/integer_spin_box.h"

#include "core/base/localized_number.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QKeyEvent>
#include <QToolTip>

namespace rafter::ui {

IntegerSpinBox::IntegerSpinBox(QWidget* parent) : QSpinBox(parent) {
  setKeyboardTracking(false);
}

std::optional<int> IntegerSpinBox::parseValue(QString input) const {
  if (input.endsWith(suffix())) input.chop(suffix().size());
  const auto parsed = parseLocalizedInteger(input.toStdString());
  if (!parsed || *parsed < minimum() || *parsed > maximum()) return std::nullopt;
  return static_cast<int>(*parsed);
}

QValidator::State IntegerSpinBox::validate(QString& input, int& /*cursorPosition*/) const {
  return parseValue(input) ? QValidator::Acceptable : QValidator::Intermediate;
}

int IntegerSpinBox::valueFromText(const QString& input) const {
  return parseValue(input).value_or(value());
}

void IntegerSpinBox::showRejection(const QString& input) {
  const QString message =
      translateLabel("widget.not-an-integer", {{"name", accessibleName().toStdString()},
                                               {"text", input.left(40).toStdString()},
                                               {"minimum", minimum()},
                                               {"maximum", maximum()},
                                               {"value", value()}});
  const auto ambiguity =
      QString::fromStdString(formatMessage(describeAmbiguousNumber(input.toStdString())));
  QToolTip::showText(mapToGlobal(rect().bottomLeft()),
                     makePlainToolTip(ambiguity.isEmpty() ? message : message + "\n" + ambiguity),
                     this);
}

void IntegerSpinBox::keyPressEvent(QKeyEvent* event) {
  const bool submits = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  const bool rejected = submits && !parseValue(text());
  const QString input = cleanText();
  QSpinBox::keyPressEvent(event);
  if (!rejected) return;
  event->accept(); // a dialog must not submit the previous value
  showRejection(input);
}

void IntegerSpinBox::focusOutEvent(QFocusEvent* event) {
  const bool rejected = !parseValue(text());
  const QString input = cleanText();
  QSpinBox::focusOutEvent(event);
  if (rejected) showRejection(input);
}

} // namespace rafter::ui
