#pragma once

#include "core/frontend/fortran/frontend.h"
#include "tests/core/frontend/parser_helpers.h"

namespace rafter::test {

inline constexpr auto parseFortranNest = parseNestWith<frontend::fortran::parseFortran>;
inline constexpr auto countFortran = countWith<frontend::fortran::parseFortran>;

} // namespace rafter::test
