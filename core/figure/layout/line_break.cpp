#include "core/figure/layout/line_break.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <unicode/brkiter.h>
#include <unicode/utext.h>

namespace rafter::figure {
namespace {

// The last break in (`minBytes`, `maxBytes`] next to such a character; `minBytes` if there is none.
std::size_t findUnspacedBreak(const std::string& text, std::size_t minBytes, std::size_t maxBytes) {
  UErrorCode status = U_ZERO_ERROR;
  thread_local const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createLineInstance(icu::Locale::getRoot(), status));
  const icu::LocalUTextPointer utf8(
      utext_openUTF8(nullptr, text.data(), std::ssize(text), &status));
  if (!breaks || U_FAILURE(status) != 0) return minBytes;
  breaks->setText(utf8.getAlias(), status);
  std::size_t end = minBytes;
  for (std::int32_t offset = breaks->following(static_cast<std::int32_t>(minBytes));
       offset != icu::BreakIterator::DONE && static_cast<std::size_t>(offset) <= maxBytes;
       offset = breaks->next()) {
    const auto index = static_cast<std::size_t>(offset);
    if (text[index - 1] == ' ') continue;
    if (isUnspacedScript(text[index]) || (index >= 3 && isUnspacedScript(text[index - 3])))
      end = index;
  }
  return end;
}

} // namespace

std::size_t findLineEnd(const std::string& text, std::size_t maxBytes) {
  const std::size_t space = text.rfind(' ', maxBytes);
  std::size_t end = space == std::string::npos ? 0 : space;
  if (std::ranges::any_of(text, isUnspacedScript)) end = findUnspacedBreak(text, end, maxBytes);
  if (end > 0) return end;
  const std::size_t hyphen = text.rfind('-', maxBytes - 1);
  return hyphen != std::string::npos && hyphen > 0 ? hyphen + 1 : maxBytes;
}

} // namespace rafter::figure
