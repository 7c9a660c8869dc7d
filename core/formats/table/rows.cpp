#include "core/formats/table/rows.h"

#include "core/base/message.h"
#include "core/formats/table/text.h"

#include <csv.h>

#include <algorithm>

namespace rafter::inline formats {
namespace {

constexpr int headerSearchRows = 200;
constexpr std::size_t headerSearchBytes = 2'000'000;

// libcsv is fed a line at a time: that gives each row its line, and no exception crosses C code.
class RowScanner {
public:
  RowScanner(std::string_view text, char delimiter, int firstLine)
      : remainingText_(text), nextLine_(firstLine) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&parser_, std::size_t{1} << 20U);
  }
  ~RowScanner() { csv_free(&parser_); }
  RowScanner(const RowScanner&) = delete;
  RowScanner& operator=(const RowScanner&) = delete;

  // Null at the end.
  const TableRow* readNextRow() {
    while (!remainingText_.empty() && !quoteOpen_) {
      scanRow();
      if (!quoteOpen_ && !std::ranges::all_of(row_.cells, &std::string::empty)) return &row_;
    }
    return nullptr;
  }

  const TableRow& lastRow() const { return row_; }
  bool hasOpenQuote() const { return quoteOpen_; }
  bool endedWithoutLineBreak() const { return unterminated_; }

private:
  void scanRow() {
    row_.cells.clear();
    row_.line = nextLine_;
    for (complete_ = false; !complete_ && !remainingText_.empty();) feedLine();
    if (complete_) return;
    unterminated_ = true;
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    quoteOpen_ = csv_fini(&parser_, onCell, onRowEnd, this) != 0;
  }

  void feedLine() {
    const auto end =
        std::ranges::find_if(remainingText_, [](char c) { return c == '\n' || c == '\r'; });
    auto length = static_cast<std::size_t>(end - remainingText_.begin());
    length += remainingText_.substr(length).starts_with("\r\n")
                  ? 2
                  : (end == remainingText_.end() ? 0 : 1);
    if (csv_parse(&parser_, remainingText_.data(), length, onCell, onRowEnd, this) != length)
      throw std::bad_alloc();
    remainingText_.remove_prefix(length);
    ++nextLine_;
  }

  static void onCell(void* bytes, std::size_t size, void* self) {
    std::vector<std::string>& cells = static_cast<RowScanner*>(self)->row_.cells;
    if (cells.size() <= maxTableColumns)
      cells.emplace_back(trimCell({static_cast<const char*>(bytes), size}));
  }
  static void onRowEnd(int /*ending*/, void* self) {
    static_cast<RowScanner*>(self)->complete_ = true;
  }

  csv_parser parser_{};
  std::string_view remainingText_;
  int nextLine_;
  TableRow row_;
  bool complete_ = false;
  bool unterminated_ = false;
  bool quoteOpen_ = false;
};

} // namespace

std::optional<std::size_t> TableRow::findColumn(std::string_view lowerCaseName) const {
  for (std::size_t i = 0; i < cells.size(); ++i)
    if (cells[i].size() == lowerCaseName.size() && toAsciiLowerCase(cells[i]) == lowerCaseName)
      return i;
  return std::nullopt;
}

void DelimitedTable::forEachRow(const std::function<void(const TableRow&)>& visit) const {
  RowScanner scanner(text, delimiter, firstLine);
  std::size_t rows = 0;
  std::size_t minWidth = header.cells.size();
  while (const TableRow* row = scanner.readNextRow()) {
    if (row->line <= header.line || row->cells == header.cells) continue;
    if (++rows > maxTableRows)
      throw row->makeError(translateMessage("import.too-many-rows", {{"limit", maxTableRows}}));
    if (row->cells.size() > maxTableColumns)
      throw row->makeError(
          translateMessage("import.too-many-columns", {{"limit", maxTableColumns}}));
    // A single cell is more likely a footnote, and the reader names it as a row without a point.
    const std::size_t width = row->cells.size();
    if (scanner.endedWithoutLineBreak() && width > 1 && width < minWidth)
      throw row->makeError(translateMessage("import.truncated-row"),
                           translateMessage("import.truncated-hint"));
    minWidth = std::min(minWidth, width);
    visit(*row);
  }
  if (scanner.hasOpenQuote())
    throw scanner.lastRow().makeError(translateMessage("import.unterminated-quote"),
                                      translateMessage("import.truncated-hint"));
}

std::optional<DelimitedTable> findTable(std::string_view text,
                                        const std::function<bool(const TableRow&)>& isHeader,
                                        int firstLine) {
  std::optional<DelimitedTable> best;
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    RowScanner scanner(text.substr(0, headerSearchBytes), delimiter, firstLine);
    const TableRow* row = scanner.readNextRow();
    for (int rowsScanned = 1; row != nullptr && !isHeader(*row); ++rowsScanned)
      row = rowsScanned < headerSearchRows ? scanner.readNextRow() : nullptr;
    if (row != nullptr && (!best || row->cells.size() > best->header.cells.size()))
      best = DelimitedTable{
          .text = text, .firstLine = firstLine, .delimiter = delimiter, .header = *row};
  }
  return best;
}

} // namespace rafter::inline formats
