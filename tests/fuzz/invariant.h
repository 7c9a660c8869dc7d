#pragma once

#include <cstdlib>
#include <print>
#include <string_view>

namespace rafter::fuzz {

inline void checkInvariant(bool condition, std::string_view description) {
  if (condition) return;
  std::println(stderr, "Finding: {}", description);
  std::abort();
}

} // namespace rafter::fuzz
