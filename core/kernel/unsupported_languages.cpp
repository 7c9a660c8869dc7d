#include "core/kernel/unsupported_languages.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <regex>

namespace rafter::inline kernel {
namespace {

// Families of languages, which have messages of their own.
constexpr std::string_view shadingLanguage = "shading", assemblyLanguage = "assembly";

struct UnsupportedLanguage {
  std::string_view name;
  std::string_view extensions;
  std::string_view linePattern = {}; // matches the start of a line that is not valid C or C++
};

constexpr std::array<UnsupportedLanguage, 21> unsupportedLanguages{{
    {"Rust", ".rs", R"((pub )?fn \w+[(<]|let mut |for \w+ in [\w.()]+\.\.)"},
    {"Go", ".go", R"(package \w+$|func \w+\(.*\{$|for .* := )"},
    {"Java", ".java", R"(import java\.|System\.out\.|public static void main\(String)"},
    {"C#", ".cs", R"(using System[;.]|Console\.Write)"},
    {"JavaScript", ".js .mjs", R"(function \w+\(.*\{$|for \(let |console\.log\()"},
    {"Julia", ".jl",
     R"(@(inbounds|simd)|function \w+!\(|function .*::|for \w+ in (\w+:\w|eachindex))"},
    {"MATLAB", ".m .mlx", R"(function .*=|(par)?for \w+ ?= ?\w+ ?:)"},
    {"R", ".r .R", R"([\w.]+ <- function|for \(\w+ in )"},
    {"TypeScript", ".ts"},
    {"Kotlin", ".kt"},
    {"Scala", ".scala"},
    {"Swift", ".swift"},
    {"Zig", ".zig"},
    {"Chapel", ".chpl"},
    {"Haskell", ".hs"},
    {"ISPC", ".ispc"},
    {"Metal", ".metal"},
    {shadingLanguage, ".glsl .hlsl .wgsl .comp"},
    {"Verilog", ".v .sv"},
    {"VHDL", ".vhd .vhdl"},
    {assemblyLanguage, ".s .S .asm .ptx"},
}};

[[noreturn]] void rejectLanguage(const UnsupportedLanguage& language) {
  throw InputError(translateMessage(language.name == shadingLanguage ? "kernel.shading-language"
                                    : language.name == assemblyLanguage
                                        ? "kernel.assembly-language"
                                        : "kernel.unsupported-language",
                                    {{"language", language.name}}),
                   translateMessage("kernel.unsupported-language-hint"));
}

} // namespace

void rejectUnsupportedExtension(const std::filesystem::path& file) {
  const std::string extension = file.extension().string();
  for (const UnsupportedLanguage& language : unsupportedLanguages)
    for (const auto listed : std::views::split(language.extensions, ' '))
      if (std::string_view(listed) == extension) rejectLanguage(language);
}

void rejectUnsupportedSyntax(std::string_view text) {
  constexpr std::size_t maxLineCount = 200, maxLineLength = 200;
  if (text.contains("#include")) return;
  for (const UnsupportedLanguage& language : unsupportedLanguages) {
    if (language.linePattern.empty()) continue;
    const std::regex pattern(std::format(R"(\s*({}))", language.linePattern));
    for (const auto part : std::views::split(text, '\n') | std::views::take(maxLineCount)) {
      std::string_view line = std::string_view(part).substr(0, maxLineLength);
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (std::regex_search(line.begin(), line.end(), pattern,
                            std::regex_constants::match_continuous))
        rejectLanguage(language);
    }
  }
}

} // namespace rafter::inline kernel
