#include "core/base/json.h"

#include "core/base/json_codec.h"
#include "core/base/message.h"

#include <algorithm>

namespace rafter::inline base {

constexpr EnumName getEnumName(Severity severity) {
  switch (severity) {
  case Severity::Error: return {"error"};
  case Severity::Warning: return {"warning"};
  }
  return {};
}

namespace {

struct DiagnosticSchema : JsonSchema {
  static constexpr bool requiresAllKeys = true;

  static constexpr auto getFields(const SourceRange&) {
    return std::tuple{Field{"line", &SourceRange::line}, Field{"column", &SourceRange::column},
                      Field{"endLine", &SourceRange::endLine},
                      Field{"endColumn", &SourceRange::endColumn}};
  }

  static constexpr auto getFields(const Diagnostic&) {
    return std::tuple{Field{"cause", &Diagnostic::message}, Field{"remedy", &Diagnostic::hint},
                      Field{"file", &Diagnostic::file}, Field{"where", &Diagnostic::range},
                      Field{"severity", &Diagnostic::severity}};
  }
};

// The parser's own depth callback makes it quadratic in the length of an array of objects.
bool isNestedDeeperThan(std::string_view text, int limit) {
  int depth = 0;
  bool inString = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') inString = !inString;
    if (inString) {
      i += c == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      if (++depth > limit) return true;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return false;
}

std::string stripErrorCode(const Json::exception& error) {
  const std::string message = error.what();
  const auto detail = message.find(" - ");
  return message.substr(detail == std::string::npos ? message.find("] ") + 2 : detail + 3, 160);
}

} // namespace

RAFTER_DEFINE_JSON_CONVERSIONS(SourceRange, DiagnosticSchema)
RAFTER_DEFINE_JSON_CONVERSIONS(Diagnostic, DiagnosticSchema)

Json parseJson(std::string_view text, const std::string& file, int depthLimit) {
  if (isNestedDeeperThan(text, depthLimit))
    throw InputError(Diagnostic{
        .message = translateMessage("json.too-deep", {{"limit", depthLimit}}), .file = file});
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const std::string_view parsedPrefix = text.substr(0, error.byte > 0 ? error.byte - 1 : 0);
    const bool isTruncated = error.byte > text.size();
    throw InputError(Diagnostic{
        .message = isTruncated
                       ? translateMessage("json.truncated")
                       : translateMessage("json.invalid", {{"reason", stripErrorCode(error)}}),
        .hint = isTruncated ? translateMessage("json.truncated-hint") : "",
        .file = file,
        .range = {.line = 1 + static_cast<int>(std::ranges::count(parsedPrefix, '\n')),
                  .column = static_cast<int>(parsedPrefix.size() - parsedPrefix.rfind('\n'))}});
  } catch (const Json::exception& error) {
    throw InputError(
        Diagnostic{.message = translateMessage("json.invalid", {{"reason", stripErrorCode(error)}}),
                   .file = file});
  }
}

std::string serializeJson(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace rafter::inline base
