#pragma once

#include "core/formats/table/rows.h"
#include "core/formats/table/units.h"
#include "core/machine/machine.h"

// What one heading of a table of points says about its column.
namespace rafter::inline formats {

using HeadingWords = std::vector<std::string>;

// "Flops per byte (DRAM)" has the words flops/byte and dram.
HeadingWords splitHeading(std::string_view heading);
bool hasAnyWord(const HeadingWords& words, std::initializer_list<std::string_view> candidates);

// Of several columns with one quantity, those with the highest priority are used.
enum class ColumnPriority : std::uint8_t {
  Unusable, // a property of the machine, a ratio or a spread
  Modeled,  // attainable or predicted, and not measured
  Extreme,  // a minimum or a maximum
  Normal,
  Measured,
  Chosen, // by the user
};

struct NumberColumn {
  std::size_t index = 0;
  std::string heading;
  TableUnit unit;
  bool unitStated = true;
  std::optional<MemoryLevel> level;
  std::string ambiguousMultiplier; // as written; empty if there is none
  ColumnPriority priority = ColumnPriority::Normal;

  // Text in brackets is usually the unit, unless it is a symbol such as (t) or a memory level.
  bool hasUnknownUnit() const;
};

// Null if the heading names no quantity in a unit that can be converted.
std::optional<NumberColumn> parseNumberColumn(const TableRow& header, std::size_t index);

// Reads the column as `quantity`, in `unitText` or else in the unit of its heading. Throws
// ColumnChoiceError if that is not a unit of `quantity`.
NumberColumn parseChosenColumn(const TableRow& header, std::size_t index, Quantity quantity,
                               std::string_view unitText);

// The unit of a column that states none.
std::string getDefaultUnitName(Quantity quantity);

std::optional<MemoryLevel> parseLevelName(std::string_view lowerCaseWord);

} // namespace rafter::inline formats
