#include "core/frontend/text/openmp_directives.h"

#include <algorithm>
#include <ranges>

namespace rafter::frontend {
namespace {

using PragmaList = std::vector<std::vector<Token>>; // the words of each pragma

// Returns `close` itself unless tokens[close] is a matched ) or ].
std::size_t findOpeningBracket(Tokens tokens, std::size_t close) {
  int depth = 0;
  for (std::size_t i = close + 1; i-- > 0;) {
    depth += isInWordList(tokens[i].text, ") ]") ? 1 : isInWordList(tokens[i].text, "( [") ? -1 : 0;
    if (depth <= 0) return i;
  }
  return close;
}

// Splits `list` at its outermost commas into at most `maxCount` parts.
std::vector<Tokens> splitArguments(Tokens list, std::size_t maxCount) {
  std::vector<Tokens> parts;
  std::size_t first = 0;
  for (std::size_t i = 0; i < list.size(); i = findClosingBracket(list, i) + 1)
    if (list[i] == "," && parts.size() + 1 < maxCount) {
      parts.push_back(list.subspan(first, i - first));
      first = i + 1;
    }
  parts.push_back(list.subspan(first));
  return parts;
}

// A stringified argument stays a list of tokens.
std::vector<Token> substituteArguments(Tokens parameterList, Tokens body, Tokens argumentList) {
  const std::vector<Tokens> parameters = splitArguments(parameterList, parameterList.size());
  const std::vector<Tokens> arguments = splitArguments(argumentList, parameters.size());
  std::vector<Token> result;
  for (const Token& word : body) {
    const auto parameter = std::ranges::find_if(parameters, [&](Tokens name) {
      return !name.empty() && word == (name[0] == "..." ? "__VA_ARGS__" : name[0].text);
    });
    const auto index = static_cast<std::size_t>(parameter - parameters.begin());
    if (index < arguments.size())
      result.append_range(arguments[index]);
    else if (parameter == parameters.end() && word != "#")
      result.push_back(word);
  }
  return result;
}

// The first argument of a clause, as in num_threads(N), keeps its name, so that it remains a size.
std::vector<Token> expandMacros(Tokens tokens, const MacroResolver& findMacro) {
  constexpr int maxExpansionCount = 64; // ends the expansion of a recursive macro
  std::vector<Token> result(tokens.begin(), tokens.end());
  int expansionCount = 0;
  for (std::size_t i = 0; i < result.size() && expansionCount < maxExpansionCount;) {
    const Token* macro = result[i].isName() ? findMacro(result[i].text) : nullptr;
    const Tokens definition = macro == nullptr ? Tokens() : Tokens(macro->words).subspan(1);
    const bool isFunctionLike = definition.size() > 1 && definition[1] == "(" &&
                                definition[0].end() == definition[1].offset;
    const bool hasArguments = i + 1 < result.size() && result[i + 1] == "(";
    const bool isClauseArgument = i > 1 && result[i - 1] == "(" && result[i - 2] != "_Pragma";
    const std::size_t last = isFunctionLike && hasArguments ? findClosingBracket(result, i + 1) : i;
    const std::size_t head = isFunctionLike ? findClosingBracket(definition, 1) : 0;
    if (macro == nullptr || isClauseArgument || (isFunctionLike && !hasArguments) ||
        last == result.size() || head == definition.size()) {
      ++i;
      continue;
    }
    const Tokens body = definition.subspan(head + 1), original = result;
    std::vector<Token> expanded(std::from_range, original.first(i));
    if (isFunctionLike)
      expanded.append_range(substituteArguments(definition.first(head).subspan(2), body,
                                                original.first(last).subspan(i + 2)));
    else
      expanded.append_range(body);
    expanded.append_range(original.subspan(last + 1));
    result = std::move(expanded);
    ++expansionCount;
  }
  return result;
}

// Null if `tokens` hold anything but _Pragma operators.
std::optional<PragmaList> parsePragmaOperators(Tokens tokens) {
  PragmaList pragmas;
  while (!tokens.empty()) {
    const std::size_t close = findClosingBracket(tokens, 1);
    if (tokens[0] != "_Pragma" || close < 3 || close == tokens.size()) return std::nullopt;
    const std::string_view quoted = tokens[2].text;
    if (tokens[2].kind == Token::Kind::QuotedLiteral)
      pragmas.push_back(tokenize(quoted.substr(1, quoted.size() - 2)));
    else
      pragmas.emplace_back(std::from_range, tokens.first(close).subspan(2));
    tokens = tokens.subspan(close + 1);
  }
  return pragmas;
}

// Null unless `tokens` are one [[...]].
std::optional<PragmaList> parseAttributes(Tokens tokens) {
  if (tokens.size() < 4 || tokens[1] != "[") return std::nullopt;
  PragmaList pragmas;
  const auto scope = std::find(tokens.begin(), tokens.end(), "omp");
  for (std::size_t i = 0; scope != tokens.end() && i + 1 < tokens.size(); ++i)
    if (tokens[i] == "directive" && tokens[i + 1] == "(") {
      pragmas.push_back({*scope});
      pragmas.back().append_range(tokens.first(findClosingBracket(tokens, i + 1)).subspan(i + 2));
    }
  return pragmas;
}

} // namespace

bool OpenMpDirective::hasConstruct(std::string_view names) const {
  // The first clause with arguments ends the name of the directive.
  const auto end = std::find(words.begin(), words.end(), "(");
  return std::any_of(words.begin(), end,
                     [&](const Token& word) { return isInWordList(word.text, names); });
}

std::optional<Tokens> OpenMpDirective::findClause(std::string_view name) const {
  for (std::size_t i = 0; i + 1 < words.size(); ++i)
    if (words[i] == name && words[i + 1] == "(")
      return Tokens(words).first(findClosingBracket(words, i + 1)).subspan(i + 2);
  return std::nullopt;
}

bool OpenMpDirective::isPrivate(std::string_view variable) const {
  for (std::size_t i = 0; i + 1 < words.size(); ++i)
    if (isInWordList(words[i].text, "private firstprivate") && words[i + 1] == "(" &&
        hasName(Tokens(words).first(findClosingBracket(words, i + 1)).subspan(i + 2), variable))
      return true;
  return false;
}

std::vector<OpenMpDirective> findOpenMpDirectives(Tokens tokens, std::size_t index,
                                                  const MacroResolver& findMacro) {
  std::vector<OpenMpDirective> directives;
  while (index > 0) {
    const std::size_t end = index;
    std::optional<PragmaList> pragmas;
    if (tokens[--index].kind == Token::Kind::Directive) {
      pragmas.emplace();
      if (const Token& line = tokens[index]; line.isDirective("pragma"))
        pragmas->emplace_back(line.words.begin() + 1, line.words.end());
    } else {
      index = findOpeningBracket(tokens, index);
      if (tokens[index] == "(" && index > 0) --index;
      const Tokens prefix = tokens.subspan(index, end - index);
      if (prefix[0] == "[")
        pragmas = parseAttributes(prefix);
      else if (prefix[0] == "_Pragma" || (prefix[0].isName() && findMacro(prefix[0].text)))
        pragmas = parsePragmaOperators(expandMacros(prefix, findMacro));
    }
    if (!pragmas) break;
    for (const std::vector<Token>& words : *pragmas | std::views::reverse)
      if (!words.empty() && words[0] == "omp")
        directives.insert(directives.begin(),
                          {&tokens[index], expandMacros(Tokens(words).subspan(1), findMacro)});
  }
  return directives;
}

} // namespace rafter::frontend
