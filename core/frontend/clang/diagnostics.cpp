// Converts the diagnostics of a TranslationUnit into errors in the user's terms.
#include "core/frontend/clang/translation_unit.h"

#include "core/base/message.h"
#include "core/frontend/text/headers.h"

#include <filesystem>

namespace rafter::frontend {
namespace {

std::string extractFirstQuoted(const std::string& message) {
  const std::size_t start = message.find('\'') + 1;
  return start == 0 ? "" : message.substr(start, message.find('\'', start) - start);
}

bool reportsUndeclaredName(std::string_view message) {
  return message.starts_with("use of undeclared identifier") ||
         message.starts_with("unknown type name") || message.starts_with("call to undeclared") ||
         message.starts_with("no template named") || message.ends_with("in namespace 'std'");
}

std::string selectHint(const std::string& message, const std::string& undeclared) {
  if (message.ends_with("file not found")) return translateMessage("include.missing-hint");
  if (undeclared.empty()) return {};
  return translateMessage("syntax.undeclared-name-hint", {{"name", undeclared}});
}

} // namespace

ClangError TranslationUnit::convertDiagnostic(CXDiagnostic diagnostic) const {
  std::string message = takeClangString(clang_getDiagnosticSpelling(diagnostic));
  for (const std::string& macro : prepared_.configuration.aliasedMacros)
    if (const auto at = message.find(macroAliasPrefix + macro.substr(1)); at != std::string::npos)
      message[at] = macro[0];
  const bool isIndirectInclude = message == indirectIncludeMarker;
  if (isIndirectInclude) message = translateMessage("include.indirect");
  const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
  const auto locateAt = [this](CXSourceLocation at) { return toFileRange(clang_getRange(at, at)); };
  const FileRange own = locateAt(location);
  ClangError error{{.message = message, .file = own.header, .range = own.range}};
  error.isIndirectInclude = isIndirectInclude;
  if (message.ends_with("file not found")) error.missingHeader = extractFirstQuoted(message);
  if (reportsUndeclaredName(message)) error.undeclaredName = extractFirstQuoted(message);
  const TokenLocation spelling = findSpellingToken(location);
  const bool isCall =
      message.starts_with("call to undeclared") ||
      (message.starts_with("use of undeclared") && spelling.index + 1 < spelling.tokens.size() &&
       spelling.tokens[spelling.index + 1] == "(");
  if (isCall)
    error.diagnostic.message =
        translateMessage("syntax.undeclared-function", {{"name", error.undeclaredName}});
  error.diagnostic.hint = isCall ? translateMessage("syntax.undeclared-function-hint")
                                 : selectHint(message, error.undeclaredName);
  if (message.ends_with("in namespace 'std'")) error.undeclaredName = "std";

  SourceRange& range = error.diagnostic.range;
  if (range.line > 0) {
    if (!spelling.tokens.empty() && spelling.directive == nullptr)
      range.endColumn =
          range.column + static_cast<int>(spelling.tokens[spelling.index].text.size());
    return error;
  }
  CXFile file = nullptr;
  unsigned line = 0;
  clang_getFileLocation(location, &file, &line, nullptr, nullptr);
  if (file == nullptr) return error;
  const std::string name =
      std::filesystem::path(takeClangString(clang_getFileName(file))).filename();
  if (name != "rafter-prelude.h")
    error.diagnostic.message = translateMessage(
        "syntax.in-header", {{"file", name}, {"line", line}, {"message", message}});
  CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
  // The line that instantiates a library's template matters more than the line that includes it.
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); ++i) {
    CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
    const FileRange use = locateAt(clang_getDiagnosticLocation(note));
    const bool isInstantiation =
        takeClangString(clang_getDiagnosticSpelling(note)).ends_with("requested here");
    if (use.range.line == 0 || (range.line > 0 && !isInstantiation)) continue;
    range = use.range;
    error.diagnostic.file = use.header;
    if (isInstantiation) break;
  }
  return error;
}

std::vector<ClangError> TranslationUnit::collectErrors() const {
  rejectIndirectIncludes();
  std::vector<ClangError> all;
  for (unsigned i = 0, count = clang_getNumDiagnostics(clang_); i < count; ++i) {
    CXDiagnostic diagnostic = clang_getDiagnostic(clang_, i);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
      all.push_back(convertDiagnostic(diagnostic));
    clang_disposeDiagnostic(diagnostic);
  }
  return all;
}

std::vector<ClangError> TranslationUnit::collectUndefinedMacros() const {
  std::vector<ClangError> all;
  for (unsigned i = 0, count = clang_getNumDiagnostics(clang_); i < count; ++i) {
    CXDiagnostic diagnostic = clang_getDiagnostic(clang_, i);
    if (takeClangString(clang_getDiagnosticOption(diagnostic, nullptr)) == "-Wundef") {
      ClangError& macro = all.emplace_back(convertDiagnostic(diagnostic));
      macro.undeclaredName = extractFirstQuoted(macro.diagnostic.message);
    }
    clang_disposeDiagnostic(diagnostic);
  }
  return all;
}

} // namespace rafter::frontend
