#pragma once

#include "core/base/file_signatures.h"
#include "core/frontend/text/tokens.h"
#include "core/kernel/compiler_options.h"
#include "core/kernel/source.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

// Makes libclang read a source as the compiler that runs it does.
//
// System headers must see Clang's own predefined macros, since they select compiler extensions by
// them. The user's code must see the other compiler's. So in the user's files each predefined
// macro is renamed to an alias of the same length, such as $_GNUC__, that has the compiler's value.
namespace rafter::frontend {

inline constexpr char macroAliasPrefix = '$'; // replaces the leading underscore

struct ParserConfiguration {
  std::vector<std::string> arguments;               // for libclang
  std::set<std::string, std::less<>> aliasedMacros; // by their original names
  std::vector<std::string> languageFlags;           // for the compiler
  bool hasC17Fallback = false;                      // C23 is in use, and no -std flag requested it
  FileSignatures compilerStamps;
  std::optional<Diagnostic> warning; // the source tests a macro whose value is not known
};

// `tokens` are those of the source and its local headers.
ParserConfiguration configureParser(Language language, const CompilerOptions& options,
                                    Tokens tokens, bool usesC17Fallback);

// Returns `text` with `configuration.aliasedMacros` renamed. `tokens` are those of `text`.
std::string applyMacroAliases(std::string text, Tokens tokens,
                              const ParserConfiguration& configuration);

} // namespace rafter::frontend
