#pragma once

#include "core/base/file_signatures.h"
#include "core/frontend/text/tokens.h"
#include "core/kernel/source.h"

namespace rafter::frontend {

using HeaderContents = std::map<std::string, std::string>;

// The header that holds the -D flags of compile_commands.json, so that a document saves them.
inline constexpr std::string_view buildMacrosHeader = "compile_commands.h";

// The text of the #error that replaces an include whose file name is not a literal.
inline constexpr std::string_view indirectIncludeMarker = "rafter_indirect_include";

struct LocalHeaders {
  HeaderContents contents;
  // The texts, with the source under "", in which an include that Clang must not resolve is
  // replaced by an #error. Those without such an include are left out.
  HeaderContents editedTexts;
};

// Reads every local header that `text` includes, so that Clang never sees the user's directories.
// Rejects an include that resolves to anything but a standard header, the kernel's directory, an
// -I directory or a header of the kernel's project. A missing header is left for Clang to report,
// since an #if may exclude it. `searchedFiles` is filled even if this throws.
LocalHeaders readLocalHeaders(const KernelSource& source, const std::string& text, Tokens tokens,
                              FileSignatures& searchedFiles);

} // namespace rafter::frontend
