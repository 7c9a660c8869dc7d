#pragma once

#include "core/kernel/loop_nest.h"

#include <functional>

// The -D options that set sizes.
namespace rafter::frontend {

// Returns the C text to substitute for `value`: 2^20 becomes 1048576. Other text is unchanged.
std::string normalizeDefineValue(const std::string& value);

// normalizeDefineValue makes 1e3 an integer. If such a define of `source` is not a size in
// `result`, this replaces `result` with the parse in which it is a double.
void restoreFloatingPointDefines(
    const KernelSource& source, ParseResult& result,
    const std::function<ParseResult(const KernelSource&)>& parseVariant);

// Throws if a define of `source` gives a size a value that is not an integer constant expression,
// or if its name differs from that of a size only in case. `result` is the parse of `source`, and
// `parseVariant` parses a modified copy of it.
void checkSizeDefines(const KernelSource& source, const ParseResult& result,
                      const std::function<ParseResult(const KernelSource&)>& parseVariant);

} // namespace rafter::frontend
