#pragma once

#include "core/lesson/worksheet/worksheet.h"
#include "ui/chart/export.h"
#include "ui/lesson/prepared_steps.h"

namespace rafter::ui {

inline constexpr std::size_t maxWorksheetPageCount = 10'000; // of the sheets, and of the keys

enum class WorksheetPart : std::uint8_t { Sheets, Keys };

// A worksheet, laid out for one page size and style.
struct PrintedWorksheet {
  ExportPage page;
  bool hasVariants = false;
  std::vector<Drawing> sheetPages;
  std::vector<Drawing> keyPages;
  std::string keyCsv;
  std::vector<Message> notes;

  const std::vector<Drawing>& getPages(WorksheetPart part) const {
    return part == WorksheetPart::Sheets ? sheetPages : keyPages;
  }
};

// Blocks, and may run on any thread. The text is in the calling thread's locale. For duplex
// printing, variants of several pages are padded to one even page count.
PrintedWorksheet layOutWorksheet(const PreparedSteps& prepared, const WorksheetOptions& options,
                                 const ExportPage& page, const TaskContext& context = {});

// The PDF and the CSV file that accompany the sheets of variants at `path`: talk-key.pdf and
// talk-key.csv. Empty if there are none.
std::vector<std::filesystem::path> listKeyFiles(const PrintedWorksheet& worksheet,
                                                WorksheetPart part,
                                                const std::filesystem::path& path);

// As writeFigures, with the key files. The keys can also be written to a .csv path.
std::vector<std::filesystem::path> writeWorksheet(const PrintedWorksheet& worksheet,
                                                  WorksheetPart part,
                                                  const std::filesystem::path& path,
                                                  const TaskContext& context = {});

} // namespace rafter::ui
