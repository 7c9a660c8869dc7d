#pragma once

#include "core/frontend/text/tokens.h"

#include <map>

// Edits to the user's text. None of them moves a line.
namespace rafter::frontend {

using Defines = std::map<std::string, std::string>;

// Replaces the source's value of each name in `defines`: that of a #define, a const or an
// enumerator.
std::string applyDefines(const std::string& text, const Defines& defines);

// Whether the preprocessor defines or tests the name, or a pragma needs it as a constant.
bool isMacroName(Tokens tokens, std::string_view name);

// kernel<<<grid, block>>>(...) becomes $(grid, block), kernel(...), which is plain C++.
std::string rewriteCudaLaunches(const std::string& text);

} // namespace rafter::frontend
