#pragma once

namespace rafter::inline encoding {

// The columns of `codePoint` in a monospaced font: 2 for a wide character such as 字, or else 1.
int getDisplayWidth(char32_t codePoint);

} // namespace rafter::inline encoding
