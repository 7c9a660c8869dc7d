#pragma once

#include "core/frontend/python/python_frontend.h"
#include "tests/core/frontend/parser_helpers.h"

namespace rafter::test {

inline constexpr auto parsePythonNest = parseNestWith<frontend::python::parsePython>;
inline constexpr auto countPython = countWith<frontend::python::parsePython>;

} // namespace rafter::test
