#pragma once

#include "core/base/json.h"

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>

namespace rafter::ui {

inline constexpr std::size_t maxWebPageBytes = 50'000'000;

// resources/web/page_data.d.ts describes the rows of each table.
enum class PageTable : std::uint8_t {
  Styles,
  Shapes,
  Readouts,
  Cursors,
  Scales,
  Drawings,
  Figures
};

// The parts of a web page that repeat. Each distinct row is stored once, and named by its index.
class PageTables {
public:
  // Both return the index of the row, and throw InputError beyond maxWebPageBytes.
  std::size_t internRow(PageTable table, const Json& row);
  std::size_t internSerializedRow(PageTable table, const std::string& row);

  std::string serializeTables() const; // one JSON object

private:
  struct Table {
    const char* key = "";
    std::unordered_map<std::string, std::size_t> indices;
    std::string rows;
  };
  std::array<Table, 7> tables_{
      {{"styles"}, {"shapes"}, {"readouts"}, {"cursors"}, {"scales"}, {"drawings"}, {"figures"}}};
  std::size_t byteCount_ = 0;
};

// Throws InputError if `byteCount` exceeds maxWebPageBytes.
void checkWebPageSize(std::size_t byteCount);

// To a tenth of a pixel. A value that is not finite becomes 0.
double roundCoordinate(double value);

} // namespace rafter::ui
