#include "core/base/files.h"
#include "ui/theme/widgets.h"

#include <QApplication>
#include <QPalette>
#include <QStyle>

namespace rafter::ui {
namespace {

QColor getDisabledTextColor(const Style& style) {
  return blendColors(style.mutedColor, style.baseColor, 0.55);
}

QColor getSelectionColor(const Style& style) {
  return blendColors(style.accentColor, style.baseColor, 0.28);
}

QPalette makePalette(const Style& style) {
  QPalette palette(style.baseColor, style.windowColor);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                          QPalette::ToolTipText, QPalette::HighlightedText}) {
    palette.setColor(role, style.textColor);
    palette.setColor(QPalette::Disabled, role, getDisabledTextColor(style));
  }
  palette.setColor(QPalette::Base, style.baseColor);
  palette.setColor(QPalette::AlternateBase, style.windowColor);
  palette.setColor(QPalette::ToolTipBase, style.baseColor);
  palette.setColor(QPalette::PlaceholderText, getDisabledTextColor(style));
  palette.setColor(QPalette::Highlight, getSelectionColor(style));
  palette.setColor(QPalette::Link, style.accentColor);
  palette.setColor(QPalette::Mid, style.borderColor);
  return palette;
}

QString buildStyleSheet(const Style& style) {
  const std::filesystem::path themeDirectory = getResourcePath("theme");
  QString sheet = QString::fromStdString(readFile(themeDirectory / "widgets.qss", 100'000));
  const std::initializer_list<std::pair<const char*, QColor>> colors{
      {"@paper", style.baseColor},
      {"@ink", style.textColor},
      {"@muted", style.mutedColor},
      {"@grid", style.gridColor},
      {"@border", style.borderColor},
      {"@accent", style.accentColor},
      {"@warning", style.warningColor},
      {"@disabled", getDisabledTextColor(style)},
      {"@selection", getSelectionColor(style)},
      {"@tint", blendColors(style.accentColor, style.baseColor, 0.1)},
      {"@strongAccent", blendColors(style.accentColor, style.textColor, 0.8)}};
  for (const auto& [name, color] : colors) sheet.replace(name, color.name());
  return sheet.replace("@directory", QString::fromStdString(themeDirectory.string()));
}

} // namespace

void applyTheme(QWidget& window, Theme theme) {
  const Style style = makeStyle(theme);
  if (QApplication::style()->name() != "fusion") QApplication::setStyle("Fusion");
  if (window.styleSheet().isEmpty()) {
    QFont font = style.font(13);
    font.setHintingPreference(QFont::PreferVerticalHinting);
    QApplication::setFont(font);
  }
  QApplication::setPalette(makePalette(style));
  // A sheet on the application restyles each widget once for every ancestor that it has.
  window.setStyleSheet(buildStyleSheet(style));
}

} // namespace rafter::ui
