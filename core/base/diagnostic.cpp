#include "core/base/diagnostic.h"

#include "core/base/message.h"

#include <utility>

namespace rafter::inline base {

std::string formatDiagnostic(const Diagnostic& diagnostic) {
  std::string text = diagnostic.file;
  if (diagnostic.range.line > 0) {
    std::string position = std::to_string(diagnostic.range.line);
    if (diagnostic.range.column > 0) position += ":" + std::to_string(diagnostic.range.column);
    text += text.empty() ? translateMessage("diagnostic.line", {{"position", position}})
                         : ":" + position;
  }
  if (!text.empty()) text += ": ";
  text += diagnostic.severity == Severity::Warning
              ? translateMessage("diagnostic.warning", {{"message", diagnostic.message}})
              : diagnostic.message;
  if (!diagnostic.hint.empty()) text += "\n" + diagnostic.hint;
  return text;
}

Diagnostic makeInternalErrorDiagnostic(const std::exception& exception) {
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr)
    return {.message = translateMessage("diagnostic.out-of-memory"),
            .hint = translateMessage("diagnostic.out-of-memory-hint")};
  return {.message = translateMessage("diagnostic.internal-error", {{"reason", exception.what()}}),
          .hint = translateMessage("diagnostic.internal-error-hint")};
}

InputError::InputError(Diagnostic diagnostic)
    : std::runtime_error(formatDiagnostic(diagnostic)), diagnostic_(std::move(diagnostic)) {}

InputError::InputError(std::string message, std::string hint, SourceRange range)
    : InputError(
          Diagnostic{.message = std::move(message), .hint = std::move(hint), .range = range}) {}

} // namespace rafter::inline base
