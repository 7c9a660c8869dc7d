#pragma once

#include "ui/theme/drawing.h"

#include <QLabel>
#include <QToolButton>

namespace rafter::ui {

// Sets the application's palette, and the style sheet of a window and all it owns. Buttons take the
// dynamic property "role": "primary" for the main action, "link" for a quiet one. A QFrame takes
// "card", and the widget inside a QScrollArea takes "page" to let what lies behind show through.
void applyTheme(QWidget& window, Theme theme);

enum class TextRole : std::uint8_t { Body, Muted, Heading, Warning };

// Wraps, and never reads its text as markup.
QLabel* makeLabel(const QString& text, TextRole role = TextRole::Body);

// `role` is one of the theme's: link, tab, choice or icon. Empty gives a plain button. A `name`
// says more than the text does, to a screen reader and in the tool tip.
QToolButton* makeToolButton(const QString& text, const char* role = "", const QString& name = {});

void attachMenu(QToolButton& button, QMenu* menu); // a click opens it

// Buttons and menus treat an ampersand as a mnemonic, so user text goes through one of these.
QString escapeMnemonics(QString text);
QString formatMenuText(const std::string& text); // one short line

// The width in pixels that a control needs for any of the texts that it shows in turn.
int measureWidestText(const QWidget& widget, const QStringList& texts);

// Restyling is slow, so this skips a sheet that is already set.
void setStyleSheetIfChanged(QWidget& widget, const QString& sheet);

// Tool tips always read markup, so users' text goes through this.
QString makePlainToolTip(const QString& text);

class DrawingWidget : public QWidget {
public:
  explicit DrawingWidget(QWidget* parent = nullptr);
  void setDrawing(Drawing drawing, const Style& style);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  Drawing drawing_;
  Style style_;
};

} // namespace rafter::ui
