#pragma once

#include "app/rafter/plot_options.h"
#include "ui/lesson/handouts.h"
#include "ui/lesson/worksheet/printed_worksheet.h"

namespace rafter::cli {

// Adds --variants and its options to `plot`, which must have --questions and --answers.
void addWorksheetOptions(CLI::App& command, WorksheetOptions& options);

// Call after parsing. Makes A4 the default size of variants. Throws CLI::Error if --variants has
// no sheet to apply to.
void completeWorksheetOptions(const CLI::App& command, PlotOptions& plotOptions);

// Returns false, and writes nothing, unless the request is for a worksheet or its key.
bool plotWorksheet(Document document, ui::HandoutKind handout, const WorksheetOptions& options,
                   const ui::ExportPage& page, const std::string& output);

} // namespace rafter::cli
