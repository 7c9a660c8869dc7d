#include "core/formats/table/skipped_rows.h"

#include "core/base/message.h"

#include <algorithm>
#include <format>

namespace rafter::inline formats {
namespace {

std::string formatLineRanges(const std::vector<int>& lines) {
  constexpr int maxRanges = 12;
  std::string text;
  std::size_t first = 0;
  for (int ranges = 0; first < lines.size() && ranges < maxRanges; ++ranges) {
    std::size_t last = first;
    while (last + 1 < lines.size() && lines[last + 1] == lines[last] + 1) ++last;
    text += std::format("{}{}", text.empty() ? "" : ", ", lines[first]);
    if (last > first) text += std::format("-{}", lines[last]);
    first = last + 1;
  }
  if (first < lines.size())
    return translateMessage("import.more-lines",
                            {{"lines", text}, {"remaining", lines.size() - first}});
  return text;
}

} // namespace

std::vector<Diagnostic> SkippedRows::makeWarnings() const {
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(lines_.size());
  for (const auto& [message, lines] : lines_)
    diagnostics.push_back(
        {.message =
             lines.size() == 1
                 ? translateMessage("import.row-skipped", {{"reason", message}})
                 : translateMessage("import.rows-skipped", {{"rows", lines.size()},
                                                            {"lines", formatLineRanges(lines)},
                                                            {"reason", message}}),
         .range = {.line = lines.front()},
         .severity = Severity::Warning});
  std::ranges::sort(diagnostics, {}, [](const Diagnostic& warning) { return warning.range.line; });
  return diagnostics;
}

InputError SkippedRows::makeError(const std::string& summary) const {
  if (lines_.empty()) return InputError(translateMessage("import.no-rows", {{"summary", summary}}));
  const Diagnostic first = makeWarnings().front();
  return InputError(translateMessage("import.all-rows-skipped",
                                     {{"summary", summary}, {"warning", first.message}}),
                    {}, first.range);
}

} // namespace rafter::inline formats
