#pragma once

#include "core/document/view.h"

#include <QColor>
#include <QFont>

namespace rafter::ui {

inline constexpr auto defaultFontFamily = "DejaVu Sans";
inline constexpr auto embeddedFontFamily = "WenQuanYi Micro Hei"; // for Chinese characters

// Colors and fonts for everything that is painted, on screen and in exports.
struct Style {
  QColor baseColor;   // behind figures and cards
  QColor windowColor; // behind the cards
  QColor textColor;
  QColor mutedColor;
  QColor gridColor;
  QColor borderColor;
  QColor accentColor;
  QColor warningColor;
  QColor bandwidthRegionColor;
  QColor computeRegionColor;
  bool dark = false;
  double scale = 1;                       // of fonts and lines
  QString fontFamily = defaultFontFamily; // of all text but code

  QColor seriesColor(int number) const; // from 1, as kernel ids are; safe for colour-blind readers
  QFont font(double pixels, bool bold = false) const; // `pixels` at scale 1
  QFont codeFont(double pixels) const;
};

Style makeStyle(Theme theme, double scale = 1);
inline Style makeStyle(const ViewSettings& view) {
  return makeStyle(view.theme, view.scale);
}

// Blends `fraction` of `color` over `base`. The result is opaque, so it looks the same in every
// export.
QColor blendColors(const QColor& color, const QColor& base, double fraction);

} // namespace rafter::ui
