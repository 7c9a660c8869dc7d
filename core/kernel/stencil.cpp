#include "core/kernel/stencil.h"

#include "core/base/message.h"

#include <algorithm>
#include <format>
#include <regex>

namespace rafter::inline kernel {
namespace {

constexpr std::size_t stencilLineWidth = 43;
constexpr std::array stencilIndexNames{"k", "i", "j"};

std::size_t getFirstAxis(const Stencil& stencil) {
  return static_cast<std::size_t>(3 - stencil.dimensions);
}

const char* getExtentName(const Stencil& stencil, std::size_t axis) {
  return stencil.dimensions == 1 ? "n" : std::array{"planes", "rows", "cols"}[axis];
}

const char* getIndexName(const Stencil& stencil, std::size_t axis) {
  return stencil.dimensions == 1 ? "i" : stencilIndexNames[axis];
}

std::string formatStencilSubscript(const Stencil& stencil, const StencilCell& cell) {
  std::string text;
  for (std::size_t axis = getFirstAxis(stencil); axis < 3; ++axis)
    text += cell[axis] == 0 ? std::format("[{}]", getIndexName(stencil, axis))
                            : std::format("[{}{:+}]", getIndexName(stencil, axis), cell[axis]);
  return text;
}

std::string formatStencilWeight(const Stencil& stencil, double weight) {
  return std::format("{:#.3g}{}", weight, stencil.isSinglePrecision ? "f" : "");
}

double computeDistanceWeight(const StencilCell& cell) {
  return 1.0 / (1 + std::abs(cell[0]) + std::abs(cell[1]) + std::abs(cell[2]));
}

std::string generateSignature(const Stencil& stencil) {
  const char* type = stencil.isSinglePrecision ? "float" : "double";
  std::string sizes;
  std::string extents;
  for (std::size_t axis = getFirstAxis(stencil); axis < 3; ++axis) {
    sizes += std::format("{}int {},", sizes.empty() ? "" : " ", getExtentName(stencil, axis));
    extents += std::format("[{}]", getExtentName(stencil, axis));
  }
  std::string text = (stencil.dimensions == 3 ? "void sweep(\n    " : "void sweep(") + sizes + "\n";
  if (stencil.weights == Stencil::Weights::Varying)
    text += std::format("    const {} w[{}]{},\n", type, stencil.cells.size(), extents);
  if (stencil.inPlace) return text + std::format("    {} u{}) {{\n", type, extents);
  return text + std::format("    const {0} now{1},\n    {0} next{1}) {{\n", type, extents);
}

// How far the cells reach before and after the written point.
std::pair<int, int> getStencilMargins(const Stencil& stencil, std::size_t axis) {
  int before = 0;
  int after = 0;
  for (const StencilCell& cell : stencil.cells) {
    before = std::max(before, -cell[axis]);
    after = std::max(after, cell[axis]);
  }
  return {before, after};
}

std::string generateLoopHeaders(const Stencil& stencil) {
  std::string text;
  for (std::size_t axis = getFirstAxis(stencil); axis < 3; ++axis) {
    const auto [before, after] = getStencilMargins(stencil, axis);
    text += std::format("{0}for (int {1} = {2}; {1} < {3}{4}; {1}++)\n",
                        axis == 2 && stencil.dimensions == 2 ? "    " : "  ",
                        getIndexName(stencil, axis), before, getExtentName(stencil, axis),
                        after > 0 ? std::format(" - {}", after) : "");
  }
  return text;
}

std::vector<std::string> generateTerms(const Stencil& stencil) {
  double total = 0;
  for (const StencilCell& cell : stencil.cells) total += computeDistanceWeight(cell);
  std::vector<std::string> terms;
  for (const StencilCell& cell : stencil.cells) {
    std::string weight;
    if (stencil.weights == Stencil::Weights::Constant)
      weight = formatStencilWeight(stencil, computeDistanceWeight(cell) / total) + " * ";
    if (stencil.weights == Stencil::Weights::Varying)
      weight = std::format("w[{}]{} * ", terms.size(), formatStencilSubscript(stencil, {}));
    terms.push_back(weight + (stencil.inPlace ? "u" : "now") +
                    formatStencilSubscript(stencil, cell));
  }
  return terms;
}

// Loops for Numba, since slices cannot update in place, and a call that gives the types.
std::string generatePythonCode(const Stencil& stencil) {
  const std::string type = stencil.isSinglePrecision ? "np.float32" : "np.float64";
  const auto toPython = [&](const std::string& text) {
    static const std::regex brackets(R"(\]\[)"), suffix(R"(([\d.e-]+\d)f)");
    return std::regex_replace(std::regex_replace(text, brackets, ", "), suffix, "np.float32($1)");
  };
  std::string loops, sizes, shape, indent = "  ";
  for (std::size_t axis = getFirstAxis(stencil); axis < 3; ++axis) {
    const auto [before, after] = getStencilMargins(stencil, axis);
    const char* extent = getExtentName(stencil, axis);
    loops += std::format("{}for {} in range({}, {}{}):\n", indent, getIndexName(stencil, axis),
                         before, extent, after > 0 ? std::format(" - {}", after) : "");
    sizes += std::format(
        "{} = {}\n", extent,
        std::array{100'000'000, 10'000, 500}[static_cast<std::size_t>(stencil.dimensions - 1)]);
    shape += std::format("{}{}", shape.empty() ? "" : ", ", extent);
    indent += "  ";
  }
  std::string arrays = stencil.inPlace ? "u" : "now, next";
  std::string inputs =
      std::format("{} = np.ones(({}), {})\n", stencil.inPlace ? "u" : "now", shape, type);
  if (!stencil.inPlace) inputs += "next = np.zeros_like(now)\n";
  if (stencil.weights == Stencil::Weights::Varying) {
    arrays += ", w";
    inputs += std::format("w = np.ones(({}, {}), {})\n", stencil.cells.size(), shape, type);
  }
  std::string statement = std::format("{}{}{} = ", indent, stencil.inPlace ? "u" : "next",
                                      formatStencilSubscript(stencil, {}));
  if (stencil.weights == Stencil::Weights::Shared)
    statement +=
        formatStencilWeight(stencil, 1.0 / static_cast<double>(stencil.cells.size())) + " * ";
  std::string sum;
  for (const std::string& term : generateTerms(stencil))
    sum += std::format("\n{}{}{}", indent, sum.empty() ? "  " : "+ ", term);
  return std::format("import numpy as np\nfrom numba import njit\n\n@njit\ndef sweep({0}, "
                     "{1}):\n{2}{3})\n\n{4}{5}sweep({0}, {1})\n",
                     shape, arrays, loops, toPython(statement + "(" + sum), sizes, inputs);
}

// Arrays are column-major, so the subscripts are in reverse order.
std::string generateFortranCode(const Stencil& stencil) {
  const auto toFortran = [&](std::string text) {
    static const std::regex pair(R"(\[([^\]]*)\]\[([^\]]*)\])"), single(R"(\[([^\]]*)\])"),
        number(R"((\d\.[\de-]+)f?)");
    while (text.contains("][")) text = std::regex_replace(text, pair, "[$2, $1]");
    return std::regex_replace(std::regex_replace(text, single, "($1)"), number,
                              stencil.isSinglePrecision ? "$1" : "$1_8");
  };
  std::string loops, ends, sizes, extents, indent = "  ";
  for (std::size_t axis = getFirstAxis(stencil); axis < 3; ++axis) {
    const auto [before, after] = getStencilMargins(stencil, axis);
    const char* extent = getExtentName(stencil, axis);
    loops += std::format("{}do {} = {}, {}{}\n", indent, getIndexName(stencil, axis), before + 1,
                         extent, after > 0 ? std::format(" - {}", after) : "");
    ends.insert(0, std::format("{}end do\n", indent));
    sizes += std::format("{}{}", sizes.empty() ? "" : ", ", extent);
    extents += std::format("[{}]", extent);
    indent += "  ";
  }
  std::string arrays = stencil.inPlace ? "u" : "now, next";
  std::string declared = stencil.inPlace ? "u" + extents : std::format("now{0}, next{0}", extents);
  if (stencil.weights == Stencil::Weights::Varying) {
    arrays += ", w";
    declared += std::format(", w[0:{}]{}", stencil.cells.size() - 1, extents);
  }
  std::string statement = std::format("{}{}{} = ", indent, stencil.inPlace ? "u" : "next",
                                      formatStencilSubscript(stencil, {}));
  if (stencil.weights == Stencil::Weights::Shared)
    statement +=
        formatStencilWeight(stencil, 1.0 / static_cast<double>(stencil.cells.size())) + " * ";
  std::string sum;
  for (const std::string& term : generateTerms(stencil))
    sum += std::format(" &\n{}{}{}", indent, sum.empty() ? "  " : "+ ", term);
  return toFortran(std::format("subroutine sweep({0}, {1})\n  integer :: {0}, i, j, k\n"
                               "  {2} :: {3}\n{4}{5}({6})\n{7}end subroutine\n",
                               sizes, arrays, stencil.isSinglePrecision ? "real" : "real(8)",
                               declared, loops, statement, sum, ends));
}

} // namespace

std::set<StencilCell> makeBoxCells(int dimensions, int radius) {
  const int planes = dimensions >= 3 ? radius : 0;
  const int rows = dimensions >= 2 ? radius : 0;
  std::set<StencilCell> cells;
  for (int plane = -planes; plane <= planes; ++plane)
    for (int row = -rows; row <= rows; ++row)
      for (int column = -radius; column <= radius; ++column) cells.insert({plane, row, column});
  return cells;
}

std::set<StencilCell> makeStarCells(int dimensions, int radius) {
  std::set<StencilCell> cells = makeBoxCells(dimensions, radius);
  std::erase_if(cells, [](const StencilCell& cell) { return std::ranges::count(cell, 0) < 2; });
  return cells;
}

int getStencilRadius(const Stencil& stencil) {
  int radius = 0;
  for (const StencilCell& cell : stencil.cells)
    for (const int offset : cell) radius = std::max(radius, std::abs(offset));
  return radius;
}

std::string formatStencilName(const Stencil& stencil) {
  const int radius = getStencilRadius(stencil);
  const bool hasShape = stencil.dimensions > 1 && radius > 0;
  const bool isBox = hasShape && stencil.cells == makeBoxCells(stencil.dimensions, radius);
  const bool isStar = hasShape && stencil.cells == makeStarCells(stencil.dimensions, radius);
  return translateMessage(isBox    ? "stencil.box-name"
                          : isStar ? "stencil.star-name"
                                   : "stencil.name",
                          {{"dimensions", stencil.dimensions}, {"count", stencil.cells.size()}});
}

Stencil setStencilDimensions(Stencil stencil, int dimensions) {
  const int radius = getStencilRadius(stencil);
  const std::set<StencilCell> space = makeBoxCells(dimensions, radius);
  if (stencil.cells == makeStarCells(stencil.dimensions, radius))
    stencil.cells = makeStarCells(dimensions, radius);
  else if (stencil.cells == makeBoxCells(stencil.dimensions, radius))
    stencil.cells = space;
  else
    std::erase_if(stencil.cells, [&](const StencilCell& cell) { return !space.contains(cell); });
  if (stencil.cells.empty()) stencil.cells = makeStarCells(dimensions, 1);
  stencil.dimensions = dimensions;
  return stencil;
}

std::string generateStencilCode(const Stencil& stencil) {
  if (stencil.cells.empty()) throw InputError(translateMessage("kernel.empty-stencil"));
  if (stencil.language == Language::Python) return generatePythonCode(stencil);
  if (stencil.language == Language::Fortran) return generateFortranCode(stencil);
  const bool shared = stencil.weights == Stencil::Weights::Shared;
  const std::string indent(stencil.dimensions == 2 ? 6 : 4, ' ');
  std::string text = generateSignature(stencil) + generateLoopHeaders(stencil) + indent +
                     (stencil.inPlace ? "u" : "next") + formatStencilSubscript(stencil, {}) + " =";
  if (shared)
    text +=
        " " + formatStencilWeight(stencil, 1.0 / static_cast<double>(stencil.cells.size())) + " *";

  std::string line;
  for (const std::string& term : generateTerms(stencil)) {
    if (line.empty()) {
      line = indent + (shared ? "  ( " : "    ");
    } else if (line.size() + term.size() + 5 > stencilLineWidth) {
      text += "\n" + line;
      line = indent + "  + ";
    } else {
      line += " + ";
    }
    line += term;
  }
  return text + "\n" + line + (shared ? ");\n}\n" : ";\n}\n");
}

} // namespace rafter::inline kernel
