#include "ui/lesson/web/page_tables.h"

#include <cmath>

namespace rafter::ui {

std::size_t PageTables::internRow(PageTable table, const Json& row) {
  return internSerializedRow(table, serializeJson(row, -1));
}

std::size_t PageTables::internSerializedRow(PageTable table, const std::string& row) {
  Table& target = tables_.at(static_cast<std::size_t>(table));
  const auto [entry, isNew] = target.indices.try_emplace(row, target.indices.size());
  if (isNew) {
    byteCount_ += row.size() + 1;
    checkWebPageSize(byteCount_);
    target.rows.append(target.rows.empty() ? "" : ",").append(row);
  }
  return entry->second;
}

std::string PageTables::serializeTables() const {
  std::string text;
  for (const Table& table : tables_) {
    text.append(text.empty() ? "{\"" : ",\"").append(table.key);
    text.append("\":[").append(table.rows).append("]");
  }
  return text + "}";
}

void checkWebPageSize(std::size_t byteCount) {
  if (byteCount > maxWebPageBytes)
    throw InputError(translateMessage("slider.size-limit", {{"limit", maxWebPageBytes}}),
                     translateMessage("slider.limit-hint"));
}

double roundCoordinate(double value) {
  return std::isfinite(value) ? std::round(value * 10) / 10 : 0;
}

} // namespace rafter::ui
