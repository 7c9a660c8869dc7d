#include "core/frontend/text/pragmas.h"

#include "core/base/message.h"

#include <algorithm>

namespace rafter::frontend {
namespace {

// The integer in "word 4", "word(4)" or "word=4".
std::optional<std::int64_t> parseIntegerAfter(Tokens words, std::string_view word,
                                              const PragmaNameResolver& names) {
  auto at = std::find(words.begin(), words.end(), word);
  if (at != words.end()) ++at;
  if (at != words.end() && isInWordList(at->text, "( =")) ++at;
  if (at == words.end()) return std::nullopt;
  if (*at == ")" || *at == "]" || isInWordList(at->text, "full enable")) return std::nullopt;
  if (*at == "disable") return 1;
  const auto number = names.resolveInteger(at->text);
  const auto after = std::next(at);
  if (!number || *number < 0 ||
      (after != words.end() && isInWordList(after->text, "+ - * / << >>")))
    throw InputError(
        translateMessage("syntax.pragma-count", {{"value", at->text}, {"clause", word}}),
        translateMessage("syntax.pragma-count-hint"), at->getRange());
  return number;
}

// [[intel::ivdep]] takes an array, a safe length, or both.
void readIvdepArguments(Tokens words, const PragmaNameResolver& names, Pragmas& pragmas) {
  const auto name = std::find(words.begin(), words.end(), "ivdep");
  for (auto at = name + 1; words.end() - at > 2 && *at == (at == name + 1 ? "(" : ","); at += 2) {
    if (const auto array = names.resolveArray(at[1].text)) {
      pragmas.ivdepArrays.push_back(*array);
      continue;
    }
    pragmas.safelen = parseIntegerAfter({at, words.end()}, at->text, names);
  }
}

void readPragma(Tokens words, const PragmaNameResolver& names, Pragmas& pragmas) {
  const auto hasWord = [&](std::string_view word) { return hasName(words, word); };
  if (hasWord("omp") || hasWord("acc")) {
    pragmas.ompParallel |=
        hasWord("for") || hasWord("loop") || hasWord("taskloop") || hasWord("distribute");
    return;
  }
  // In #pragma unroll factor, the word is the name of a constant, and not the option of HLS.
  const bool hasFactorOption = hasWord("factor") && (hasWord("HLS") || hasWord("hls"));
  if (hasWord("nounroll")) pragmas.unroll = 1;
  for (const std::string_view word : {"unroll", "UNROLL", "unroll_count", "opencl_unroll_hint"})
    if (hasWord(word))
      pragmas.unroll =
          parseIntegerAfter(words, hasFactorOption ? "factor" : word, names).value_or(0);
  if (hasWord("ivdep")) {
    for (std::size_t i = 0; i + 2 < words.size(); ++i) {
      if (words[i] != "array") continue;
      const auto array = names.resolveArray(words[i + 2].text);
      if (!array)
        throw InputError(translateMessage("syntax.pragma-array", {{"name", words[i + 2].text}}),
                         translateMessage("syntax.pragma-array-hint"), words[i + 2].getRange());
      pragmas.ivdepArrays.push_back(*array);
    }
    pragmas.ivdep = true;
    if (hasWord("safelen")) pragmas.safelen = parseIntegerAfter(words, "safelen", names);
    if (hasWord("intel")) readIvdepArguments(words, names, pragmas);
  }
}

// Where the __attribute__((...)) or [[...]] that ends at tokens[last] starts.
std::optional<std::size_t> findAttributeStart(Tokens tokens, std::size_t last) {
  if (last == 0 || tokens[last].text != tokens[last - 1].text ||
      !isInWordList(tokens[last].text, ") ]"))
    return std::nullopt;
  int depth = 0;
  for (std::size_t i = last; i > 0; --i) {
    depth += isInWordList(tokens[i].text, ") ]") ? 1 : isInWordList(tokens[i].text, "( [") ? -1 : 0;
    if (depth > 0) continue;
    if (tokens[i] == "[") return i;
    return tokens[i - 1] == "__attribute__" ? std::optional(i - 1) : std::nullopt;
  }
  return std::nullopt;
}

} // namespace

Pragmas parsePragmasBeforeLoop(Tokens tokens, std::size_t loop, const PragmaNameResolver& names) {
  Pragmas pragmas;
  for (std::size_t end = loop; end > 0;) {
    const Token& token = tokens[end - 1];
    if (token.kind == Token::Kind::Directive) {
      if (token.isDirective("pragma")) readPragma(token.words, names, pragmas);
      --end;
    } else if (const auto start = findAttributeStart(tokens, end - 1)) {
      readPragma(tokens.subspan(*start, end - *start), names, pragmas);
      end = *start;
    } else {
      break;
    }
  }
  return pragmas;
}

} // namespace rafter::frontend
