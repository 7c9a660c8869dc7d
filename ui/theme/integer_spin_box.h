#pragma once

#include <QSpinBox>

#include <optional>

namespace rafter::ui {

// QSpinBox drops each keystroke that makes its text invalid, so "1.5" becomes 15. This one keeps
// the text as typed and reads it whole, on Enter or on losing the focus. Text that is not an
// integer in range leaves the value unchanged, and a tool tip gives the reason.
class IntegerSpinBox : public QSpinBox {
public:
  explicit IntegerSpinBox(QWidget* parent = nullptr);

protected:
  QValidator::State validate(QString& input, int& cursorPosition) const override;
  void fixup(QString& /*input*/) const override {} // QSpinBox would turn "1,5" into 15
  int valueFromText(const QString& input) const override;
  void keyPressEvent(QKeyEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;

private:
  std::optional<int> parseValue(QString input) const;
  void showRejection(const QString& input);
};

} // namespace rafter::ui
