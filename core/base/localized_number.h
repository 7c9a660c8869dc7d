#pragma once

#include "core/base/message.h"

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

// Numbers in text fields, in the calling thread's locale. Code, files and command-line options use
// parseNumber and parseInteger instead, which are the same in every locale.
namespace rafter::inline base {

// Reads 1/4, 1e9, 2^20, groups of digits, and either decimal separator. A separator before exactly
// three digits is a decimal separator if it is the locale's: "1,000" is 1 in German. Otherwise it
// is ambiguous, as "1.000" is in German and "1,000" in English, and the result is null.
std::optional<double> parseLocalizedNumber(std::string_view text);

// parseIntegerExpression, with groups of digits and either decimal separator, as in 2,5e6. Both
// "4,000" and "4.000" are ambiguous, since an integer has no decimals.
std::expected<std::int64_t, std::string> parseLocalizedInteger(std::string_view text);

// For a `text` that was rejected: names both readings if it is ambiguous, and is empty otherwise.
Message describeAmbiguousNumber(std::string_view text);

// `value` with up to `digits` significant digits and no groups, for editing: 0,25 or 1,5e12.
std::string formatEditableNumber(double value, int digits);

} // namespace rafter::inline base
