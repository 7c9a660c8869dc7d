#include "core/base/integer_expression.h"

#include "core/base/message.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <memory>
#include <stdexcept>

namespace rafter::inline base {
namespace {

struct ExpressionError : std::runtime_error {
  using runtime_error::runtime_error;
};

std::int64_t multiplyChecked(std::int64_t left, std::int64_t right) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(left, right, &product))
    throw ExpressionError(translateMessage("expression.overflow"));
  return product;
}

std::int64_t computePower(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0)
    throw ExpressionError(
        translateMessage("expression.negative-exponent", {{"exponent", exponent}}));
  std::int64_t power = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) power = multiplyChecked(power, base);
    if (exponent > 1) base = multiplyChecked(base, base);
  }
  return power;
}

std::int64_t applyBinaryOperator(std::string_view symbol, std::int64_t left, std::int64_t right) {
  if (symbol == "|") return left | right;
  if (symbol == "&") return left & right;
  if (symbol == "*") return multiplyChecked(left, right);
  if (symbol == "<<" || symbol == ">>") {
    if (right < 0 || right > 62)
      throw ExpressionError(translateMessage("expression.shift-range", {{"shift", right}}));
    return symbol == "<<" ? multiplyChecked(left, computePower(2, right)) : left >> right;
  }
  if (symbol == "/" || symbol == "%") {
    if (right == 0) throw ExpressionError(translateMessage("expression.division-by-zero"));
    if (right == -1) return symbol == "/" ? multiplyChecked(left, -1) : 0;
    return symbol == "/" ? left / right : left % right;
  }
  std::int64_t sum = 0;
  if (symbol == "+" ? __builtin_add_overflow(left, right, &sum)
                    : __builtin_sub_overflow(left, right, &sum))
    throw ExpressionError(translateMessage("expression.overflow"));
  return sum;
}

// `literal` is the token that contains `digits`, for the error message.
std::int64_t parseDigits(std::string_view digits, int base, std::string_view literal) {
  std::int64_t value = 0;
  const char* const end = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, value, base);
  if (error == std::errc::result_out_of_range)
    throw ExpressionError(translateMessage("expression.overflow"));
  if (error != std::errc{} || stop != end)
    throw ExpressionError(translateMessage("expression.not-integer", {{"literal", literal}}));
  return value;
}

// Exact, unlike a conversion through double: 2.5e6 is 25 * 10^5.
std::int64_t parseScientific(std::string mantissa, std::int64_t exponent,
                             std::string_view literal) {
  if (const std::size_t point = mantissa.find('.'); point != std::string::npos) {
    mantissa.erase(point, 1);
    exponent -= static_cast<std::int64_t>(mantissa.size() - point);
  }
  for (; exponent < 0 && mantissa.size() > 1 && mantissa.ends_with('0'); ++exponent)
    mantissa.pop_back();
  if (exponent < 0)
    throw ExpressionError(translateMessage("expression.fractional", {{"literal", literal}}));
  return multiplyChecked(parseDigits(mantissa, 10, literal), computePower(10, exponent));
}

std::int64_t parseIntegerLiteral(std::string_view literal) {
  std::string text;
  for (const unsigned char c : literal)
    if (c != '\'') text += static_cast<char>(std::tolower(c));
  for (const std::string_view suffix : {"ull", "llu", "ul", "lu", "ll", "uz", "u", "l", "z"})
    if (text.ends_with(suffix)) {
      text.resize(text.size() - suffix.size());
      break;
    }
  if (text.starts_with("0x") || text.starts_with("0b"))
    return parseDigits(text.substr(2), text[1] == 'x' ? 16 : 2, literal);
  if (const std::size_t e = text.find('e'); e != std::string::npos) {
    const std::string exponent = text.substr(e + (text[e + 1] == '+' ? 2 : 1));
    return parseScientific(text.substr(0, e),
                           std::clamp<std::int64_t>(parseDigits(exponent, 10, literal), -999, 999),
                           literal);
  }
  const std::int64_t value = parseDigits(text, 10, literal);
  if (text.starts_with('0') && value > 7)
    throw ExpressionError(translateMessage("expression.octal", {{"literal", literal}}));
  return value;
}

// A recursive descent parser that evaluates as it reads.
class IntegerExpressionParser {
public:
  explicit IntegerExpressionParser(std::string_view text) : remaining_(text) {}

  std::int64_t parseAll() {
    const std::int64_t value = parseBinary(0);
    if (!remaining_.empty()) rejectRemainingText();
    return value;
  }

private:
  bool consumeSymbol(std::string_view symbol) {
    remaining_.remove_prefix(std::min(remaining_.find_first_not_of(" \t"), remaining_.size()));
    if (symbol.empty() || !remaining_.starts_with(symbol)) return false;
    remaining_.remove_prefix(symbol.size());
    return true;
  }

  [[noreturn]] void rejectRemainingText() const {
    if (remaining_.empty()) throw ExpressionError(translateMessage("expression.incomplete"));
    if (remaining_.starts_with(','))
      throw ExpressionError(translateMessage("expression.ambiguous-comma"));
    throw ExpressionError(translateMessage("expression.unexpected-text", {{"text", remaining_}}));
  }

  std::int64_t parseBinary(std::size_t precedence) {
    static constexpr std::array<std::array<std::string_view, 3>, 5> symbols{
        {{"|"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}};
    if (precedence == symbols.size()) return parseUnary();
    std::int64_t value = parseBinary(precedence + 1);
    while (true) {
      const auto* symbol = std::ranges::find_if(
          symbols[precedence], [this](std::string_view x) { return consumeSymbol(x); });
      if (symbol == symbols[precedence].end()) return value;
      value = applyBinaryOperator(*symbol, value, parseBinary(precedence + 1));
    }
  }

  std::int64_t parseUnary() {
    if (consumeSymbol("+")) return parseUnary();
    if (consumeSymbol("-")) return multiplyChecked(parseUnary(), -1);
    if (consumeSymbol("~")) return ~parseUnary();
    const std::int64_t base = parsePrimary();
    return consumeSymbol("^") ? computePower(base, parseUnary()) : base;
  }

  std::int64_t parsePrimary() {
    if (consumeSymbol("(")) {
      const std::int64_t value = parseBinary(0);
      if (!consumeSymbol(")")) rejectRemainingText();
      return value;
    }
    const bool isHexadecimal = remaining_.starts_with("0x") || remaining_.starts_with("0X");
    std::size_t length = 0;
    for (char previous = 0; length < remaining_.size(); previous = remaining_[length++]) {
      const auto c = static_cast<unsigned char>(remaining_[length]);
      const bool isExponentSign =
          (c == '+' || c == '-') && (previous == 'e' || previous == 'E') && !isHexadecimal;
      const bool isSeparator = c == '\'' && length > 0;
      if (std::isalnum(c) == 0 && c != '_' && c != '.' && !isSeparator && !isExponentSign) break;
    }
    if (length == 0) rejectRemainingText();
    const std::string_view literal = remaining_.substr(0, length);
    remaining_.remove_prefix(length);
    return parseIntegerLiteral(literal);
  }

  std::string_view remaining_;
};

} // namespace

std::expected<std::int64_t, std::string> parseIntegerExpression(std::string_view text) {
  constexpr std::size_t maxLength = 200; // also bounds the recursion depth
  if (text.size() > maxLength)
    return std::unexpected(
        translateMessage("expression.too-long", {{"length", text.size()}, {"limit", maxLength}}));
  try {
    return IntegerExpressionParser(text).parseAll();
  } catch (const ExpressionError& error) {
    return std::unexpected(error.what());
  }
}

} // namespace rafter::inline base
