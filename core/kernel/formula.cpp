#include "core/kernel/formula.h"

#include "core/base/message.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <format>
#include <memory>
#include <stdexcept>

namespace rafter::inline kernel {
namespace {

constexpr std::size_t maxFormulaLength = 400; // also bounds the recursion depth

struct FormulaError : std::runtime_error {
  using runtime_error::runtime_error;
};

bool isSizeNameCharacter(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// A recursive descent parser that evaluates as it reads.
class FormulaParser {
public:
  FormulaParser(std::string_view text, const NamedSizes& sizes, std::vector<std::string>& sizeNames)
      : remaining_(text), sizes_(sizes), sizeNames_(sizeNames) {}

  double parseAll() {
    const double value = parseSum();
    if (!remaining_.empty()) rejectRemainingText();
    return value;
  }

private:
  bool consumeSymbol(std::string_view symbol) {
    remaining_.remove_prefix(std::min(remaining_.find_first_not_of(" \t"), remaining_.size()));
    if (!remaining_.starts_with(symbol)) return false;
    remaining_.remove_prefix(symbol.size());
    return true;
  }

  void expectSymbol(std::string_view symbol) {
    if (!consumeSymbol(symbol)) rejectRemainingText();
  }

  [[noreturn]] void rejectRemainingText() const {
    if (remaining_.empty()) throw FormulaError(translateMessage("expression.incomplete"));
    if (isSizeNameCharacter(remaining_.front()) || remaining_.starts_with('('))
      throw FormulaError(translateMessage("expression.missing-operator",
                                          {{"text", std::format("{:.20}", remaining_)}}));
    throw FormulaError(translateMessage("expression.unexpected-text",
                                        {{"text", std::format("{:.20}", remaining_)}}));
  }

  double parseSum() {
    double value = parseProduct();
    while (true) {
      if (consumeSymbol("+"))
        value += parseProduct();
      else if (consumeSymbol("-") || consumeSymbol("−"))
        value -= parseProduct();
      else
        return value;
    }
  }

  double parseProduct() {
    double value = parseUnary();
    while (true) {
      if (consumeSymbol("*") || consumeSymbol("×") || consumeSymbol("·"))
        value *= parseUnary();
      else if (consumeSymbol("/"))
        value /= parseUnary();
      else
        return value;
    }
  }

  double parseUnary() {
    if (consumeSymbol("+")) return parseUnary();
    if (consumeSymbol("-")) return -parseUnary();
    const double base = parsePrimary();
    return consumeSymbol("^") || consumeSymbol("**") ? std::pow(base, parseUnary()) : base;
  }

  double parsePrimary() {
    if (consumeSymbol("(")) {
      const double value = parseSum();
      expectSymbol(")");
      return value;
    }
    if (remaining_.find_first_of("0123456789.") == 0) return parseLiteral();
    const std::string name(remaining_.begin(),
                           std::ranges::find_if_not(remaining_, isSizeNameCharacter));
    if (name.empty()) rejectRemainingText();
    remaining_.remove_prefix(name.size());
    if (consumeSymbol("(")) return parseCall(name);
    if (!std::ranges::contains(sizeNames_, name)) sizeNames_.push_back(name);
    const auto size = sizes_.find(name);
    return size == sizes_.end() ? 1 : static_cast<double>(size->second);
  }

  double parseLiteral() {
    double value = 0;
    const char* const begin = std::to_address(remaining_.begin());
    const auto [stop, error] = std::from_chars(begin, std::to_address(remaining_.end()), value);
    if (error != std::errc{})
      throw FormulaError(
          translateMessage("expression.not-finite", {{"text", std::format("{:.20}", remaining_)}}));
    remaining_.remove_prefix(static_cast<std::size_t>(stop - begin));
    return value;
  }

  double parseCall(const std::string& name) {
    const bool isBinary = name == "min" || name == "max";
    if (!isBinary && name != "sqrt" && name != "log2" && name != "ceil" && name != "floor")
      throw FormulaError(
          translateMessage("expression.unknown-function", {{"name", std::format("{:.20}", name)}}));
    const double first = parseSum();
    if (isBinary) expectSymbol(",");
    const double second = isBinary ? parseSum() : 0;
    expectSymbol(")");
    if (std::isnan(first) || std::isnan(second)) return first + second;
    if (isBinary) return name == "min" ? std::min(first, second) : std::max(first, second);
    if (name == "sqrt") return std::sqrt(first);
    if (name == "log2") return std::log2(first);
    return name == "ceil" ? std::ceil(first) : std::floor(first);
  }

  std::string_view remaining_;
  const NamedSizes& sizes_;
  std::vector<std::string>& sizeNames_;
};

} // namespace

ParsedFormula parseFormula(std::string_view text, const NamedSizes& sizes) {
  ParsedFormula parsed;
  if (text.size() > maxFormulaLength) {
    parsed.error = translateMessage("expression.too-long",
                                    {{"length", text.size()}, {"limit", maxFormulaLength}});
    return parsed;
  }
  try {
    parsed.value = FormulaParser(text, sizes, parsed.sizeNames).parseAll();
  } catch (const FormulaError& error) {
    parsed.error = error.what();
  }
  return parsed;
}

} // namespace rafter::inline kernel
