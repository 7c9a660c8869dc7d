#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rafter::inline lesson {

struct NumberLiteral {
  std::string text;
  double value = 0;
};

// The numbers in prose, in any locale: 6000, 6,000, 6.000, 6 000, 1.5e8, 2^20, 10⁸, 2 × 10^8, 100
// million or 1亿. A product is listed with its factors, and 64K as both 64 000 and 65 536. Digits
// in a word, as in "FP32" or "2D", are not a number.
std::vector<NumberLiteral> listNumberLiterals(std::string_view text);

} // namespace rafter::inline lesson
