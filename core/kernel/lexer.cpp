#include "core/kernel/lexer.h"
#include "core/base/ascii.h"

#include <algorithm>

namespace rafter::inline kernel {
namespace {

bool isIdentifierCharacter(char c) {
  return isAsciiAlphanumeric(c) || c == '_' || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

class Lexer {
public:
  explicit Lexer(std::string_view text) : text_(text) {}

  std::vector<Token> readAllTokens() {
    std::vector<Token> tokens;
    while (skipSpace(true)) {
      Token token = readToken();
      if (token == "#" || token == "%:") readDirective(token);
      tokens.push_back(std::move(token));
    }
    return tokens;
  }

private:
  bool startsWith(std::string_view what) const { return text_.substr(position_).starts_with(what); }
  char peek(std::size_t n = 0) const {
    return position_ + n < text_.size() ? text_[position_ + n] : '\0';
  }
  bool isAtLineEnd() const { return position_ >= text_.size() || peek() == '\n'; }

  void advance(std::size_t count = 1) {
    for (; count > 0 && position_ < text_.size(); --count)
      if (text_[position_++] == '\n') {
        ++line_;
        lineStart_ = position_;
      }
  }

  bool skipLineContinuation() {
    const std::size_t length = startsWith("\\\n") ? 2 : startsWith("\\\r\n") ? 3 : 0;
    advance(length);
    return length > 0;
  }

  // True if a token follows.
  bool skipSpace(bool acrossLines) {
    while (position_ < text_.size()) {
      if (skipLineContinuation()) continue;
      if (startsWith("/*")) {
        advance(std::min(text_.find("*/", position_ + 2), text_.size()) + 2 - position_);
      } else if (startsWith("//")) {
        while (!isAtLineEnd())
          if (!skipLineContinuation()) advance();
      } else if (peek() == '\n' && !acrossLines) {
        return false;
      } else if (static_cast<unsigned char>(peek()) <= ' ') {
        advance();
      } else {
        return true;
      }
    }
    return false;
  }

  void skipQuoted(char quote) {
    advance();
    while (!isAtLineEnd() && peek() != quote)
      if (!skipLineContinuation()) advance(peek() == '\\' ? 2 : 1);
    if (peek() == quote) advance();
  }

  void skipNumber() {
    while (isIdentifierCharacter(peek()) || peek() == '.' ||
           (peek() == '\'' && isAsciiDigit(peek(1)))) {
      const bool exponent = peek() == 'e' || peek() == 'E' || peek() == 'p' || peek() == 'P';
      advance(exponent && (peek(1) == '+' || peek(1) == '-') ? 2 : 1);
    }
  }

  std::size_t getSymbolLength() const {
    if (isInWordList(text_.substr(position_, 3), "<<< >>> <<= >>= ...")) return 3;
    return isInWordList(text_.substr(position_, 2),
                        "++ -- += -= *= /= %= &= |= ^= == != <= >= && || << >> "
                        "-> :: ## %:")
               ? 2
               : 1;
  }

  Token readToken() {
    Token token{
        .offset = position_, .line = line_, .column = static_cast<int>(position_ - lineStart_) + 1};
    if (isAsciiDigit(peek()) || (peek() == '.' && isAsciiDigit(peek(1)))) {
      token.kind = Token::Kind::Number;
      skipNumber();
    } else if (isIdentifierCharacter(peek())) {
      token.kind = Token::Kind::Name;
      while (isIdentifierCharacter(peek())) advance();
    } else if (peek() == '"' || peek() == '\'') {
      token.kind = Token::Kind::QuotedLiteral;
      skipQuoted(peek());
    } else {
      advance(getSymbolLength());
    }
    token.text = text_.substr(token.offset, position_ - token.offset);
    return token;
  }

  void readDirective(Token& directive) {
    directive.kind = Token::Kind::Directive;
    while (skipSpace(false)) directive.words.push_back(readToken());
    if (!directive.words.empty())
      directive.text =
          text_.substr(directive.offset, directive.words.back().end() - directive.offset);
  }

  std::string_view text_;
  std::size_t position_ = 0;
  std::size_t lineStart_ = 0;
  int line_ = 1;
};

} // namespace

std::vector<Token> tokenize(std::string_view text) {
  return Lexer(text).readAllTokens();
}

std::size_t findClosingBracket(Tokens tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (tokens[i] == "(" || tokens[i] == "[" || tokens[i] == "{") ++depth;
    if (tokens[i] == ")" || tokens[i] == "]" || tokens[i] == "}") --depth;
    if (depth <= 0) return i;
  }
  return tokens.size();
}

std::size_t findTokenAtOffset(Tokens tokens, std::size_t offset) {
  return std::ranges::lower_bound(tokens, offset, {}, &Token::offset) - tokens.begin();
}

bool hasName(Tokens tokens, std::string_view name) {
  return std::ranges::any_of(
      tokens, [&](const Token& token) { return token == name || hasName(token.words, name); });
}

bool isInWordList(std::string_view word, std::string_view words) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (std::size_t at = words.find(word); at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

} // namespace rafter::inline kernel
