#pragma once

#include <cstddef>
#include <string>

namespace rafter::figure {

// Returns the length of the first line of UTF-8 `text`, of which `maxBytes` fit. The line ends
// before a space, or where Unicode allows a break next to a character of a script that has no
// spaces. Failing that, it ends after a hyphen, or else at `maxBytes`.
std::size_t findLineEnd(const std::string& text, std::size_t maxBytes);

// Whether a line may begin or end with the character whose first byte is `leadByte`, with no space.
inline bool isUnspacedScript(char leadByte) {
  const auto byte = static_cast<unsigned char>(leadByte);
  return byte >= 0xe3 && byte <= 0xef; // U+3000 to U+FFFF
}

} // namespace rafter::figure
