#pragma once

#include "ui/theme/style.h"

#include <QByteArray>

namespace rafter::ui {

// Returns a CSS @font-face rule for embeddedFontFamily, with a subset of the font as a data URL:
// the Chinese characters of `text`. Empty if there are none.
QByteArray buildFontFaceCss(const QString& text);

} // namespace rafter::ui
