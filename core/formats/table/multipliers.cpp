#include "core/formats/table/multipliers.h"

#include "core/base/ascii.h"
#include "core/base/number_format.h"
#include "core/formats/table/text.h"
#include "core/formats/table/units.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

namespace rafter::inline formats {
namespace {

using NamedFactor = std::pair<std::string_view, double>;

enum class MultiplierForm : std::uint8_t {
  Explicit, // x1000, millions
  Power,    // 10^6, 1e6
  Plain     // 1000
};

struct MultiplierToken {
  double factor = 1;
  MultiplierForm form = MultiplierForm::Plain;
};

bool consumeAnyPrefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  const auto* prefix =
      std::ranges::find_if(prefixes, [&](std::string_view one) { return text.starts_with(one); });
  if (prefix != prefixes.end()) text.remove_prefix(prefix->size());
  return prefix != prefixes.end();
}

std::string_view consumeCharacters(std::string_view& text, std::string_view characters) {
  const std::string_view consumed = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(consumed.size());
  return consumed;
}

std::string_view getLeadingWord(std::string_view text) {
  return text.substr(0, text.find_first_of(" \t\r\n_-()[]{},:./"));
}

std::string_view getTrailingWord(std::string_view text) {
  return text.substr(text.find_last_of(" \t\r\n_-()[]{},:./") + 1);
}

// Reads ^6, **6, ^{-3}, ^(-3) or superscript digits.
std::optional<double> consumeExponent(std::string_view& text) {
  static constexpr std::array<std::string_view, 10> superscripts{"⁰", "¹", "²", "³", "⁴",
                                                                 "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string exponent;
  if (consumeAnyPrefix(text, {"^", "**"})) {
    const bool isBracketed = consumeAnyPrefix(text, {"{", "("});
    if (consumeAnyPrefix(text, {"-", "\u2212"})) exponent = "-";
    consumeAnyPrefix(text, {"+"});
    exponent += consumeCharacters(text, "0123456789");
    if (isBracketed) consumeAnyPrefix(text, {"}", ")"});
    return parseNumber(exponent);
  }
  if (consumeAnyPrefix(text, {"⁻"})) exponent = "-";
  for (std::size_t digit = 0; digit < superscripts.size();) {
    const bool matches = consumeAnyPrefix(text, {superscripts[digit]});
    if (matches) exponent += static_cast<char>('0' + digit);
    digit = matches ? 0 : digit + 1;
  }
  return parseNumber(exponent);
}

std::optional<MultiplierToken> consumeNumeral(std::string_view& text) {
  std::string digits(consumeCharacters(text, "0123456789"));
  if (digits.empty()) return std::nullopt;
  if (digits == "0" && consumeAnyPrefix(text, {".", ","}))
    digits.append(".").append(consumeCharacters(text, "0123456789"));
  while (consumeAnyPrefix(text, {",000", ".000", " 000", "'000", "\u00a0000", "\u202f000"}))
    digits += "000";
  if (digits == "1") consumeAnyPrefix(text, {".00", ".0"}); // 1.00E+06
  const double base = parseNumber(digits).value_or(0);
  if (base == 0) { // 000s
    consumeAnyPrefix(text, {"s"});
    if (digits.size() % 3 != 0) return std::nullopt;
    return MultiplierToken{std::pow(10, digits.size()), MultiplierForm::Explicit};
  }
  if (const auto exponent = consumeExponent(text))
    return MultiplierToken{std::pow(base, *exponent), MultiplierForm::Power};
  if (text.size() > 1 && text[0] == 'e' && containsText("+-0123456789", text.substr(1, 1))) {
    const auto value = parseNumber(digits + std::string(consumeCharacters(text, "e+-0123456789")));
    if (!value) return std::nullopt;
    return MultiplierToken{*value, MultiplierForm::Power};
  }
  const bool isPlural = getLeadingWord(text) == "s" && digits.ends_with("000"); // 1000s
  if (isPlural) text.remove_prefix(1);
  return MultiplierToken{base, isPlural ? MultiplierForm::Explicit : MultiplierForm::Plain};
}

std::optional<double> consumeNumberWord(std::string_view& text) {
  static constexpr std::array<NamedFactor, 9> numberWords{{{"hundred", 1e2},
                                                           {"thousand", 1e3},
                                                           {"million", 1e6},
                                                           {"mio", 1e6},
                                                           {"mn", 1e6},
                                                           {"billion", 1e9},
                                                           {"bn", 1e9},
                                                           {"mrd", 1e9},
                                                           {"trillion", 1e12}}};
  const std::string_view word = getLeadingWord(text);
  for (const auto& [name, factor] : numberWords) {
    if (!word.starts_with(name)) continue;
    const std::string_view suffix = word.substr(name.size());
    if (!suffix.empty() && suffix != "s" && suffix != "th" && suffix != "ths") continue;
    text.remove_prefix(word.size());
    if (name == "mio" || name == "mrd") consumeAnyPrefix(text, {"."});
    return suffix.starts_with("th") ? 1 / factor : factor;
  }
  return std::nullopt;
}

// Leaves `text` unchanged if it starts with no multiplier.
std::optional<MultiplierToken> consumeMultiplier(std::string_view& text) {
  std::string_view rest = text;
  const bool hasOperator = consumeAnyPrefix(rest, {"x", "*", "×", "·"});
  if (hasOperator) consumeCharacters(rest, " ");
  consumeAnyPrefix(rest, {"'"});
  std::optional<MultiplierToken> token;
  if (const auto factor = consumeNumberWord(rest))
    token = {*factor, MultiplierForm::Explicit};
  else
    token = consumeNumeral(rest);
  if (!token || !std::isnormal(token->factor)) return std::nullopt;
  // "x86" and "x4" are labels, and no scale.
  const bool isPowerOfTen = std::abs(std::remainder(std::log10(token->factor), 1)) < 1e-9;
  if (hasOperator &&
      (token->form != MultiplierForm::Plain || isPowerOfTen || token->factor == 1024))
    token->form = MultiplierForm::Explicit;
  text = rest;
  return token;
}

bool namesProblemSize(std::string_view word) {
  if (word.ends_with('s')) word.remove_suffix(1);
  return std::ranges::contains(std::array<std::string_view, 10>{"element", "iteration", "point",
                                                                "cell", "row", "run", "step",
                                                                "call", "particle", "sample"},
                               word);
}

bool endsWithAnyCharacter(std::string_view text, std::string_view characters) {
  return !text.empty() && characters.contains(text.back());
}

class MultiplierScanner {
public:
  explicit MultiplierScanner(std::string_view heading) : rest_(heading) {}

  ScaledHeading scan() {
    while (!rest_.empty()) {
      const bool isInsideWord = !heading_.text.empty() &&
                                isAsciiAlphanumeric(heading_.text.back()) &&
                                isAsciiAlphanumeric(rest_.front());
      if (!isInsideWord && (scanPrefix() || scanMultiplier())) continue;
      heading_.text += rest_.front();
      rest_.remove_prefix(1);
    }
    return std::move(heading_);
  }

private:
  // An SI prefix apart from its unit: "M flop/s", "mega-flops" or "Flops (G)".
  bool scanPrefix() {
    static constexpr std::array<NamedFactor, 9> prefixes{{{"k", 1e3},
                                                          {"m", 1e6},
                                                          {"g", 1e9},
                                                          {"b", 1e9},
                                                          {"t", 1e12},
                                                          {"kilo", 1e3},
                                                          {"mega", 1e6},
                                                          {"giga", 1e9},
                                                          {"tera", 1e12}}};
    const std::string word(getLeadingWord(rest_));
    if (word.empty() || word.size() == rest_.size()) return false;
    const bool opensBracket = endsWithAnyCharacter(heading_.text, "([{");
    const char next = rest_[word.size()];
    if (next == ' ' || next == '-') {
      const std::string_view unit = getLeadingWord(rest_.substr(word.size() + 1));
      const bool isSymbol = (word == "t" || word == "p") && !opensBracket; // of a quantity
      if (isSymbol || !parseTableUnit(unit) || !parseTableUnit(word + std::string(unit)))
        return false;
      heading_.text += word;
      heading_.text += unit;
      rest_.remove_prefix(word.size() + 1 + unit.size());
      return true;
    }
    const auto* prefix = std::ranges::find(prefixes, word, &NamedFactor::first);
    if (prefix != prefixes.end() && opensBracket && containsText(")]}", {&next, 1}))
      heading_.multipliers.push_back({.factor = prefix->second, .text = word, .isLetter = true});
    return false; // the letter stays, since B is also a unit
  }

  bool scanMultiplier() {
    std::string_view after = rest_;
    const std::optional<MultiplierToken> token = consumeMultiplier(after);
    if (!token) return false;
    Multiplier multiplier{.factor = token->factor,
                          .text = std::string(rest_.substr(0, rest_.size() - after.size()))};
    rest_ = after;
    while (consumeAnyPrefix(after, {" ", "\n", "\u00a0", "_", "·", "×", "*", "x ", "of "}))
      continue;
    const std::string_view nextWord = getLeadingWord(after);
    if (parseTableUnit(nextWord)) multiplier.unitText = nextWord;

    std::string_view before = trimCell(heading_.text);
    const bool isFactorOfSize =
        lastWasNumber_ && endsWithAnyCharacter(before, "0123456789"); // 1000 x 1000
    const bool isPer = getTrailingWord(before) == "per";
    const bool isDivisor = isPer || before.ends_with('/');
    const bool opens =
        isDivisor || endsWithAnyCharacter(before, "([{,") || getTrailingWord(before) == "in";
    const bool closes = after.empty() || containsText("()[]{},", after.substr(0, 1));
    const bool precedesUnit = !multiplier.unitText.empty();
    const bool isPlain = token->form == MultiplierForm::Plain;
    const bool isScale = token->form == MultiplierForm::Explicit ? precedesUnit || closes
                         : isPlain ? opens && (precedesUnit || (isDivisor && closes))
                                   : precedesUnit || (opens && closes);
    const bool couldBeScale =
        !isPlain || ((precedesUnit || closes) &&
                     (token->factor == 1e3 || token->factor == 1e6 || token->factor == 1e9));
    lastWasNumber_ = endsWithAnyCharacter(before, "=@") || isFactorOfSize ||
                     namesProblemSize(nextWord) || (!isScale && !couldBeScale);
    if (lastWasNumber_) {
      heading_.text += multiplier.text;
      return true;
    }

    multiplier.isAmbiguous = !isScale || (isPer && !precedesUnit);
    if (isDivisor) {
      before = trimCell(before.substr(0, before.size() - (isPer ? 3 : 1)));
      const bool isDenominator = precedesUnit && parseTableUnit(getTrailingWord(before));
      if (isDenominator) multiplier.factor = 1 / multiplier.factor;
      // Otherwise the quantity is divided by its unit, as in "Performance / 10^9 flop/s".
      heading_.text = std::string(before) + (isDenominator ? "/" : "");
    }
    heading_.text += ' ';
    rest_ = after;
    heading_.multipliers.push_back(std::move(multiplier));
    return true;
  }

  std::string_view rest_;
  ScaledHeading heading_;
  bool lastWasNumber_ = false; // the last number was kept as text
};

} // namespace

ScaledHeading extractMultipliers(std::string_view lowerCaseHeading) {
  return MultiplierScanner(lowerCaseHeading).scan();
}

std::optional<double> consumeCellMultiplier(std::string_view& text) {
  if (text.empty()) return std::nullopt;
  const std::string lowerCase = toAsciiLowerCase(text);
  std::string_view rest = lowerCase;
  const std::optional<MultiplierToken> token = consumeMultiplier(rest);
  if (!token || token->form != MultiplierForm::Explicit || lowerCase.starts_with('0'))
    return std::nullopt;
  text = trimCell(text.substr(text.size() - rest.size()));
  return token->factor;
}

} // namespace rafter::inline formats
