#pragma once

#include <format>
#include <string>

namespace rafter::test {

// A spreadsheet of measured points.
inline std::string makePointCsv(int count) {
  std::string rows = "name,intensity,GFLOP/s\n";
  for (int row = 0; row < count; ++row)
    rows += std::format("k{},{},{}\n", row, 0.05 + row % 997 * 0.01, 0.5 + row % 89 * 0.1);
  return rows;
}

} // namespace rafter::test
