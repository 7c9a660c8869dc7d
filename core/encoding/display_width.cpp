#include "core/encoding/display_width.h"

#include <unicode/uchar.h>

namespace rafter::inline encoding {

int getDisplayWidth(char32_t codePoint) {
  const int width = u_getIntPropertyValue(static_cast<UChar32>(codePoint), UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

} // namespace rafter::inline encoding
