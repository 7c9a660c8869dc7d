#pragma once

// Unlike <cctype>, these do not depend on the C locale, and accept the bytes of UTF-8 text.
namespace rafter::inline base {

constexpr bool isAsciiDigit(char character) {
  return character >= '0' && character <= '9';
}

constexpr bool isAsciiLowerCase(char character) {
  return character >= 'a' && character <= 'z';
}

constexpr bool isAsciiUpperCase(char character) {
  return character >= 'A' && character <= 'Z';
}

constexpr bool isAsciiAlphanumeric(char character) {
  return isAsciiDigit(character) || isAsciiLowerCase(character) || isAsciiUpperCase(character);
}

} // namespace rafter::inline base
