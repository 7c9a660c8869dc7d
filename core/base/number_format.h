#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Formatting follows the thread's locale. Parsing is for code, files and options, and does not.
namespace rafter::inline base {

std::string formatNumber(double value, int digits = 3); // 0.208, 16.7, 2142, 64 479, 1.2e15
std::string formatCount(std::uint64_t count);           // 65 536
std::string formatCapacity(double bytes);               // 94 KiB
std::string formatBytes(double bytes);                  // 480 MB
std::string formatSeconds(double seconds);              // 7.2 ms
std::string formatPercent(double fraction);             // 66%
std::string formatCountWithNoun(std::uint64_t count, std::string_view singularNoun,
                                std::string_view pluralNoun = {});

// Parses 0.25, 0,25, 1/4, 1e9 and 2^20. Returns null for anything else, including the ambiguous
// "1,000".
std::optional<double> parseNumber(std::string_view text);

// Parses an integer: 4000, 4,000, 1e9 or 2^20.
std::optional<std::int64_t> parseInteger(std::string_view text);

} // namespace rafter::inline base
