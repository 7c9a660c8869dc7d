#pragma once

#include "core/frontend/text/tokens.h"
#include "core/kernel/loop_nest.h"

#include <set>

// Statements outside any function, as on a slide, are wrapped in one. The type of each name that
// they leave undeclared is inferred from its use: in
//
//   for (i = 0; i < n; i++) y[i] += a * x[col[i]];
//
// i is a local int, n a size, col an array of int, and the rest are double.
namespace rafter::frontend {

inline constexpr std::string_view snippetFunctionName = "bare_loop";

// The token at which the function must open, if there are such statements.
std::optional<std::size_t> findFirstTopLevelStatement(Tokens tokens);

struct SnippetWrapper {
  std::string functionHeader; // on one line
  std::vector<InferredDeclaration> inferredDeclarations;
};

SnippetWrapper inferSnippetWrapper(Tokens tokens, const std::vector<std::string>& undeclared,
                                   const std::map<std::string, std::string>& types,
                                   Language language);

} // namespace rafter::frontend
