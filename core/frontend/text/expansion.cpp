#include "core/frontend/text/expansion.h"

#include "core/base/message.h"

#include <algorithm>
#include <map>

namespace rafter::frontend {
namespace {

using ExpansionLength = std::vector<double>; // the fixed part, then a factor for each parameter

struct MacroDefinition {
  std::vector<std::string_view> parameters;
  Tokens body;
  bool takesArguments = false;
  ExpansionLength length; // empty until it is first needed
};

class MacroLengthEstimator {
public:
  explicit MacroLengthEstimator(Tokens tokens) {
    for (const Token& token : tokens) {
      const Tokens words = token.words;
      if (!token.isDirective("define") || words.size() < 3) continue;
      MacroDefinition macro{.takesArguments = words[2] == "(" && words[1].end() == words[2].offset};
      const std::size_t body =
          macro.takesArguments ? std::min(findClosingBracket(words, 2) + 1, words.size()) : 2;
      for (std::size_t i = 3; i < body; i += 2) macro.parameters.push_back(words[i].text);
      macro.body = words.subspan(body);
      macros_[words[1].text] = std::move(macro);
    }
  }

  // Adds what tokens[at] expands to, and gives the index after it.
  std::size_t addExpansionLength(Tokens tokens, std::size_t at,
                                 const MacroDefinition& enclosingMacro, double factor,
                                 ExpansionLength& sum) {
    const auto parameter = std::ranges::find(enclosingMacro.parameters, tokens[at].text);
    const auto known = macros_.find(tokens[at].text);
    const bool isCall = at + 1 < tokens.size() && tokens[at + 1] == "(";
    if (parameter != enclosingMacro.parameters.end() || known == macros_.end() || depth_ > 200 ||
        (known->second.takesArguments && !isCall)) {
      sum[parameter == enclosingMacro.parameters.end()
              ? 0
              : 1 + parameter - enclosingMacro.parameters.begin()] += factor;
      return at + 1;
    }
    ++depth_;
    const ExpansionLength length = computeMacroLength(known->second);
    sum[0] += factor * length[0];
    const std::size_t close =
        known->second.takesArguments ? findClosingBracket(tokens, at + 1) : at;
    int brackets = 0;
    for (std::size_t i = at + 2, argument = 1; i < close && argument < length.size();) {
      brackets += tokens[i] == "(" ? 1 : tokens[i] == ")" ? -1 : 0;
      argument += tokens[i] == "," && brackets == 0 ? 1 : 0;
      i = argument < length.size() ? addExpansionLength(tokens.first(close), i, enclosingMacro,
                                                        factor * length[argument], sum)
                                   : close;
    }
    --depth_;
    return close + 1;
  }

private:
  const ExpansionLength& computeMacroLength(MacroDefinition& macro) {
    if (!macro.length.empty()) return macro.length;
    ExpansionLength length(1 + macro.parameters.size());
    macro.length = length; // inside itself a macro does not expand
    for (std::size_t i = 0; i < macro.body.size();)
      i = addExpansionLength(macro.body, i, macro, 1, length);
    return macro.length = length;
  }

  std::map<std::string_view, MacroDefinition> macros_;
  int depth_ = 0;
};

} // namespace

void checkExpressionLengthLimit(Tokens tokens) {
  constexpr int maxSymbols = 20'000;
  int symbols = 0;
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::Symbol) continue;
    symbols = token == ";" || token == "," ? 0 : symbols + 1;
    if (symbols > maxSymbols)
      throw InputError(translateMessage("syntax.expression-too-deep", {{"limit", maxSymbols}}),
                       translateMessage("syntax.expression-too-deep-hint"), token.getRange());
  }
}

void checkMacroExpansionLimit(Tokens tokens, std::size_t sourceTokenCount) {
  constexpr double maxTokens = 5e6;
  MacroLengthEstimator estimator(tokens);
  ExpansionLength total(1);
  for (std::size_t i = 0; i < sourceTokenCount;) {
    const Token& token = tokens[i];
    i = estimator.addExpansionLength(tokens.first(sourceTokenCount), i, {}, 1, total);
    if (!(total[0] <= maxTokens))
      throw InputError(translateMessage("syntax.macro-too-large", {{"macro", token.text}}),
                       translateMessage("syntax.macro-too-large-hint"), token.getRange());
  }
}

} // namespace rafter::frontend
