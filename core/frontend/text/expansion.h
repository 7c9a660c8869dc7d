#pragma once

#include "core/frontend/text/tokens.h"

namespace rafter::frontend {

// Rejects a macro that would expand to more than 5 million tokens, without expanding it. A macro's
// length is a + b * (length of its first argument) + ..., and these numbers follow from its
// definition. `tokens` are those of the source, then of its headers.
void checkMacroExpansionLimit(Tokens tokens, std::size_t sourceTokenCount);

// Rejects a chain of thousands of operators, on which Clang would take seconds and then crash.
void checkExpressionLengthLimit(Tokens tokens);

} // namespace rafter::frontend
