#pragma once

#include "core/frontend/frontend.h"

namespace rafter::test {

// Parses in this process, so the test links core_frontend.
inline LoopNest parseNest(const KernelSource& source) {
  ParseResult result = parse(source);
  if (!result.nest) throw InputError(result.diagnostics.at(0));
  return std::move(*result.nest);
}

inline LoopNest parseNest(std::string text, Language language = Language::Detect) {
  return parseNest(KernelSource{.text = std::move(text), .language = language});
}

} // namespace rafter::test
