#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace rafter::inline base {

enum class OutputKind : std::uint8_t {
  Document,
  Machine,
  Svg,
  Pdf,
  Png,
  AnswerKeyCsv,
  ChartCsv,
  WebPage
};

// Ignores case. `extension` is in lower case and has its dot.
bool hasExtension(const std::filesystem::path& path, std::string_view extension);

// Throws InputError if `path` is a non-empty file whose content is not of `kind`.
void checkOutputFile(const std::filesystem::path& path, OutputKind kind);

// checkOutputFile, then writeFile. Every path that a user chooses is written through this.
void writeOutputFile(const std::filesystem::path& path, OutputKind kind, std::string_view bytes);

} // namespace rafter::inline base
