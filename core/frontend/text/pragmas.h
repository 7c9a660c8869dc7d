#pragma once

#include "core/frontend/text/tokens.h"
#include "core/kernel/loop_nest.h"

#include <functional>

namespace rafter::frontend {

// Resolves the identifiers in a pragma.
struct PragmaNameResolver {
  std::function<std::optional<std::int64_t>(std::string_view)> resolveInteger;
  std::function<std::optional<int>(std::string_view)> resolveArray;
};

// The pragmas and attributes that immediately precede the loop keyword tokens[loop].
Pragmas parsePragmasBeforeLoop(Tokens tokens, std::size_t loop, const PragmaNameResolver& names);

} // namespace rafter::frontend
