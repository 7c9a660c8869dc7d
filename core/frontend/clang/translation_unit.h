#pragma once

#include "core/frontend/clang/configuration.h"
#include "core/frontend/clang/types.h"
#include "core/frontend/text/headers.h"
#include "core/frontend/text/tokens.h"

#include <memory>

namespace rafter::frontend {

// The user's text with Rafter's generated lines.
struct PreparedSource {
  Language language = Language::C;
  ParserConfiguration configuration;
  std::string text;
  HeaderContents headers;
  std::string prelude; // declarations, read before the text
  std::string macros;  // #define lines, read before the text
  std::string
      functionHeader; // one line, inserted before `functionHeaderLine`, that wraps a loop snippet
  int functionHeaderLine = 0;
  std::string epilogue;                   // put after the text
  std::vector<SourceRange> skippedBodies; // Clang reads these function bodies as empty
};

struct ClangError {
  Diagnostic diagnostic;      // its file is the name of a local header, or empty for the source
  std::string undeclaredName; // set if the error is an undeclared name
  std::string missingHeader;  // set if the error is a header that was not found
  int endifLine = 0; // set if the error is an undefined macro in an #if: where that group ends
  bool isIndirectInclude = false; // an include whose file name is not a literal
};

struct FileRange {
  std::string header; // empty for the source
  SourceRange range;  // unknown outside the source and its local headers
};

// A token's spelling location, which for a macro expansion is in the macro's definition.
struct TokenLocation {
  Tokens tokens; // of that file or that directive; empty in a standard header
  std::size_t index = 0;
  const Token* directive = nullptr;
};

// One run of Clang. The parsed standard headers are cached for the next TranslationUnit on this
// thread.
class TranslationUnit {
public:
  explicit TranslationUnit(const PreparedSource& prepared);
  ~TranslationUnit();
  TranslationUnit(const TranslationUnit&) = delete;
  TranslationUnit& operator=(const TranslationUnit&) = delete;

  Language getLanguage() const { return prepared_.language; }
  CXCursor getRootCursor() const;
  std::vector<ClangError> collectErrors() const;
  std::vector<ClangError> collectUndefinedMacros() const; // those whose value an #if reads

  SourceRange toSourceRange(CXSourceRange range) const; // unknown outside the user's own text
  FileRange toFileRange(CXSourceRange range) const;
  const std::vector<LineRange>& getInactiveLines() const { return inactiveLines_; } // of the source
  std::string_view getSourceText(SourceRange range) const;
  TokenLocation findSpellingToken(CXSourceLocation location) const;

  // The whole text with its prelude, for a compiler, and the span of a part of it in that text.
  std::string buildWrappedSource() const;
  std::optional<TextSpan> findTextSpan(Tokens tokens) const;
  std::optional<TextSpan> findTextSpan(CXSourceRange range) const;

  // The definition of a macro that has exactly one.
  const Token* findUniqueMacroDefinition(std::string_view macro) const;
  const Token* findLastMacroDefinition(std::string_view macro) const; // it may be empty
  bool isTestedByPreprocessor(std::string_view macro) const;

private:
  struct SourceFile {
    std::string text;
    std::vector<Token> tokens;
    std::string aliasedText; // what Clang reads; see configuration.h
  };
  struct SourcePosition {
    int line = 0, column = 0;
  };

  void addFile(const std::string& path, std::string text);
  std::optional<TextSpan> findSpanOfText(std::string_view spelled) const;
  SourcePosition toSourcePosition(CXSourceLocation location) const;
  ClangError convertDiagnostic(CXDiagnostic diagnostic) const;
  void removeSkippedTokens();
  void eraseSkippedBodies();
  void rejectIndirectIncludes() const;

  const PreparedSource& prepared_;
  std::map<std::string, SourceFile> files_; // by the path that Clang knows them under
  std::vector<std::string_view> lines_;
  std::vector<LineRange> inactiveLines_;
  std::vector<std::string> arguments_;
  CXTranslationUnit clang_ = nullptr;
  CXFile mainFile_ = nullptr;
};

} // namespace rafter::frontend
