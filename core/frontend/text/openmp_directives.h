#pragma once

#include "core/frontend/text/tokens.h"

#include <functional>
#include <optional>

namespace rafter::frontend {

// One `#pragma omp ...`, `_Pragma("omp ...")` or `[[omp::directive(...)]]`.
struct OpenMpDirective {
  const Token* token = nullptr;
  std::vector<Token> words; // after "omp"

  bool hasConstruct(std::string_view names) const; // any of these space-separated names
  std::optional<Tokens> findClause(std::string_view name) const; // between its parentheses
  bool isPrivate(std::string_view variable) const;               // private or firstprivate
};

// Returns the #define of a name, or null.
using MacroResolver = std::function<const Token*(std::string_view)>;

// The directives that stand just before tokens[index], in source order, with macros expanded.
std::vector<OpenMpDirective> findOpenMpDirectives(Tokens tokens, std::size_t index,
                                                  const MacroResolver& findMacro);

} // namespace rafter::frontend
