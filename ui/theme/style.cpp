#include "ui/theme/style.h"

#include <array>
#include <cmath>

namespace rafter::ui {
namespace {

QFont makePixelFont(const QString& family, QFont::StyleHint hint, double pixels) {
  QFont font(QStringList{family, embeddedFontFamily});
  font.setStyleHint(hint);
  font.setPixelSize(std::max(1, static_cast<int>(std::lround(pixels))));
  // Hinted text has other widths on screen than in an export.
  font.setHintingPreference(QFont::PreferNoHinting);
  return font;
}

} // namespace

QColor Style::seriesColor(int number) const {
  // After Okabe and Ito, darkened or lightened so that each also reads as text.
  static constexpr std::array<QRgb, 7> onLight{0xc85200, 0x0072b2, 0x00815f, 0xa8508a,
                                               0x8f6a00, 0x5b54c9, 0x4d5a66};
  static constexpr std::array<QRgb, 7> onDark{0xff9147, 0x56b4e9, 0x2fd0a2, 0xe69ac8,
                                              0xf0d342, 0xaaa4ff, 0xb8c4cf};
  return {(dark ? onDark
                : onLight)[static_cast<std::size_t>(std::max(0, number - 1)) % onLight.size()]};
}

QFont Style::font(double pixels, bool bold) const {
  QFont result = makePixelFont(fontFamily, QFont::SansSerif, pixels * scale);
  result.setBold(bold);
  return result;
}

QFont Style::codeFont(double pixels) const {
  return makePixelFont("DejaVu Sans Mono", QFont::Monospace, pixels * scale);
}

Style makeStyle(Theme theme, double scale) {
  if (theme == Theme::Dark)
    return {.baseColor = 0x1b2129,
            .windowColor = 0x12161c,
            .textColor = 0xeef2f6,
            .mutedColor = 0xa2aebb,
            .gridColor = 0x2d3641,
            .borderColor = 0x38424f,
            .accentColor = 0x56b4e9,
            .warningColor = 0xff9147,
            .bandwidthRegionColor = 0x1d2d3c,
            .computeRegionColor = 0x302b20,
            .dark = true,
            .scale = scale};
  if (theme == Theme::Print)
    return {.baseColor = 0xffffff,
            .windowColor = 0xf3f4f6,
            .textColor = Qt::black,
            .mutedColor = 0x404040,
            .gridColor = 0xdcdcdc,
            .borderColor = 0xc8c8c8,
            .accentColor = 0x005a8e,
            .warningColor = 0xa84400,
            .bandwidthRegionColor = 0xf7f7f7,
            .computeRegionColor = 0xededed,
            .scale = scale};
  return {.baseColor = 0xffffff,
          .windowColor = 0xf3f4f6,
          .textColor = 0x1c2530,
          .mutedColor = 0x5a6776,
          .gridColor = 0xe5e9ee,
          .borderColor = 0xd9dee5,
          .accentColor = 0x0072b2,
          .warningColor = 0xc24a00,
          .bandwidthRegionColor = 0xedf5fb,
          .computeRegionColor = 0xfff6e5,
          .scale = scale};
}

QColor blendColors(const QColor& color, const QColor& base, double fraction) {
  const auto blendChannel = [fraction](int foreground, int background) {
    return static_cast<int>(std::lround(fraction * foreground + (1 - fraction) * background));
  };
  return {blendChannel(color.red(), base.red()), blendChannel(color.green(), base.green()),
          blendChannel(color.blue(), base.blue())};
}

} // namespace rafter::ui
