#pragma once

#include "ui/lesson/web/web_steps.h"

#include <filesystem>

namespace rafter::ui {

// Returns `document` as one HTML file that loads nothing, with the colors, font family and font
// scale of `style`. Progress is reported on the calling thread, which must be the GUI thread.
// Throws InputError as prepareWebSteps does, and beyond the limits on frames and bytes.
std::string buildWebPage(const Document& document, const WebPageOptions& options,
                         const Style& style, const TaskContext& context = {});

// One slide for each step in `range`, as an approximation of the page.
std::vector<Drawing> buildWebPagePreview(const PreparedSteps& prepared, const StepRange& range);

void writeWebPage(const std::filesystem::path& path, const Document& document,
                  const WebPageOptions& options, const Style& style,
                  const TaskContext& context = {});

} // namespace rafter::ui
