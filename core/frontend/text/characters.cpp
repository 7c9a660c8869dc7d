#include "core/frontend/text/characters.h"

#include "core/base/message.h"
#include "core/kernel/source.h"

#include <array>

namespace rafter::frontend {
namespace {

struct ConfusableCharacter {
  std::string_view character, codePoint;
  Message name;
  std::vector<std::string_view> replacements;
};

const std::vector<ConfusableCharacter>& getConfusableCharacters() {
  static const std::vector<ConfusableCharacter> characters{
      {"\u201C", "U+201C", makeMessage("character.curly-quote"), {"\""}},
      {"\u201D", "U+201D", makeMessage("character.curly-quote"), {"\""}},
      {"\u201E", "U+201E", makeMessage("character.curly-quote"), {"\""}},
      {"\u2018", "U+2018", makeMessage("character.curly-quote"), {"'"}},
      {"\u2019", "U+2019", makeMessage("character.curly-quote"), {"'"}},
      {"\u2212", "U+2212", makeMessage("character.minus"), {"-"}},
      {"\u2010", "U+2010", makeMessage("character.hyphen"), {"-"}},
      {"\u2011", "U+2011", makeMessage("character.hyphen"), {"-"}},
      {"\u2013", "U+2013", makeMessage("character.en-dash"), {"-"}},
      {"\u2014", "U+2014", makeMessage("character.em-dash"), {std::string_view("-"), "--"}},
      {"\u00D7", "U+00D7", makeMessage("character.times"), {"*"}},
      {"\u00B7", "U+00B7", makeMessage("character.middle-dot"), {"*"}},
      {"\u2217", "U+2217", makeMessage("character.asterisk"), {"*"}},
      {"\u00F7", "U+00F7", makeMessage("character.division"), {"/"}},
      {"\u2264", "U+2264", makeMessage("character.less-equal"), {"<="}},
      {"\u2265", "U+2265", makeMessage("character.greater-equal"), {">="}},
      {"\u2260", "U+2260", makeMessage("character.not-equal"), {"!="}},
      {"\u2192", "U+2192", makeMessage("character.arrow"), {"->"}},
      {"\u2026", "U+2026", makeMessage("character.ellipsis"), {}},
      {"\uFB01", "U+FB01", makeMessage("character.ligature"), {"fi"}},
      {"\uFB02", "U+FB02", makeMessage("character.ligature"), {"fl"}},
      {"\uFF1B", "U+FF1B", makeMessage("character.wide-semicolon"), {";"}},
      {"\uFF08", "U+FF08", makeMessage("character.wide-bracket"), {"("}},
      {"\uFF09", "U+FF09", makeMessage("character.wide-bracket"), {")"}},
  };
  return characters;
}

// Slides and web pages indent with these.
constexpr std::array<std::string_view, 8> unusualSpaces{"\u00A0", "\u2002", "\u2003", "\u2009",
                                                        "\u200B", "\u202F", "\u3000", "\uFEFF"};

} // namespace

void rejectConfusableCharacters(Tokens tokens) {
  for (const Token& token : tokens) {
    if (token.isDirective("error") || token.isDirective("warning")) continue;
    rejectConfusableCharacters(token.words);
    if (token.kind != Token::Kind::Name && token.kind != Token::Kind::Number) continue;
    for (std::size_t at = 0; at < token.text.size(); ++at) {
      if (static_cast<unsigned char>(token.text[at]) < 0xC0) continue;
      for (const auto& [character, codePoint, name, replacements] : getConfusableCharacters()) {
        if (!token.text.substr(at).starts_with(character)) continue;
        const int column = token.column + static_cast<int>(at);
        throw InputError(
            translateMessage("character.invalid",
                             {{"character", character}, {"name", name}, {"codePoint", codePoint}}),
            translateMessage(replacements.empty() ? "character.ellipsis-hint"
                                                  : "character.replace-hint",
                             {{"replacements", replacements}}),
            {token.line, column, token.line, column + static_cast<int>(character.size())});
      }
    }
  }
}

std::string normalizeSourceText(std::string text) {
  if (text.size() > maxSourceBytes)
    throw InputError(translateMessage("parser.source-too-large", {{"bytes", text.size()}}),
                     translateMessage("parser.source-too-large-hint"));
  if (text.find('\0') != std::string::npos)
    throw InputError(translateMessage("syntax.zero-byte"), translateMessage("hint.remove"));
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  for (std::size_t i = 0; i < text.size(); ++i)
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  std::erase(text, '\r');
  for (const std::string_view space : unusualSpaces)
    for (auto at = text.find(space); at != std::string::npos; at = text.find(space, at))
      overwriteWithSpaces(text, at, at + space.size());
  return text;
}

} // namespace rafter::frontend
