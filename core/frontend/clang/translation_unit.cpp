#include "core/frontend/clang/translation_unit.h"

#include "core/base/message.h"
#include "core/frontend/clang/library.h"
#include "core/frontend/text/prelude.h"
#include "core/frontend/text/stub_headers.h"
#include "core/frontend/text/toolkit_headers.h"

#include <algorithm>
#include <filesystem>
#include <span>

namespace rafter::frontend {
namespace {

constexpr std::string_view preludePath = "/rafter/include/rafter-prelude.h";
constexpr std::string_view firstLine = "#line 1";

bool hasLineContinuation(std::string_view text) {
  for (auto at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 1))
    if (at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) <= ' ') return true;
  return false;
}

// False if the text can hold no include besides those among its tokens.
bool mayHideIncludes(std::string_view text, Tokens tokens) {
  auto unmatchedCount =
      -std::ranges::count_if(tokens, [](const Token& x) { return x.isDirective("include"); });
  for (const std::string_view word : {"include", "import"})
    for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
      ++unmatchedCount;
  return unmatchedCount > 0 || text.find("??") != std::string_view::npos ||
         hasLineContinuation(text);
}

bool hasConditional(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& x) {
    return !x.words.empty() && isInWordList(x.words[0].text, "if ifdef ifndef");
  });
}

// False if no pragma can be under an #if.
bool mayHaveConditionalPragma(Tokens tokens) {
  return hasConditional(tokens) && (hasName(tokens, "pragma") || hasName(tokens, "_Pragma"));
}

// True if the code may need <format>, or a header that only <format> brings into <ostream>.
bool mayUseFormatLibrary(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) {
    return mayUseFormatLibrary(token.words) ||
           (token.isName() && (token.text.contains("format") || token.text.starts_with("vprint") ||
                               isInWordList(token.text, "print println __cpp_lib_print stdc thread "
                                                        "stacktrace array optional span variant")));
  });
}

} // namespace

TranslationUnit::TranslationUnit(const PreparedSource& prepared)
    : prepared_(prepared), arguments_(prepared.configuration.arguments) {
  const std::string_view text = prepared.text;
  for (std::size_t start = 0; start <= text.size(); start += lines_.back().size() + 1)
    lines_.push_back(text.substr(start, text.find('\n', start) - start));

  std::string mainText = prepared.text + "\n" + prepared.epilogue;
  if (!prepared.functionHeader.empty())
    mainText.insert(lines_[prepared.functionHeaderLine - 1].data() - text.data(),
                    prepared.functionHeader + "\n#line " +
                        std::to_string(prepared.functionHeaderLine) + "\n");
  // With nothing to include, the first line holds no directive and so costs no precompiled header.
  const bool hasPrelude = !prepared.prelude.empty() || !prepared.macros.empty();
  addFile(getMainFilePath(), (hasPrelude ? "#include <rafter-prelude.h>\n" : "\n") + mainText);
  eraseSkippedBodies();
  addFile(std::string(preludePath), prepared.prelude + prepared.macros);
  for (const auto& [name, header] : prepared.headers)
    addFile((std::filesystem::path(virtualKernelDirectory) / name).string(), header);

  std::vector<std::string> paths;
  paths.reserve(getStubHeaders().size() + getToolkitStubHeaders().size() +
                getLibcStubHeaders().size());
  std::vector<CXUnsavedFile> unsaved;
  for (const auto& [path, file] : files_)
    unsaved.insert(path == getMainFilePath() ? unsaved.begin() : unsaved.end(),
                   {path.c_str(), file.aliasedText.data(), file.aliasedText.size()});
  const auto addStubHeaders = [&](std::string_view directory, const HeaderContents& headers) {
    for (const auto& [name, header] : headers) {
      paths.push_back(std::string(directory) + name);
      unsaved.push_back({paths.back().c_str(), header.data(), header.size()});
    }
  };
  addStubHeaders(stubHeaderDirectory, getStubHeaders());
  addStubHeaders(stubHeaderDirectory, getToolkitStubHeaders());
  addStubHeaders(libcStubDirectory, getLibcStubHeaders());

  // Kernels with the same includes share a cached unit, so that switching between two keeps both
  // fast.
  std::string includes = prepared.prelude;
  for (const Token& token : files_.at(getMainFilePath()).tokens)
    if (token.isDirective("include") && !token.text.ends_with("<rafter-prelude.h>"))
      includes += token.text;
  arguments_.push_back("-DRAFTER_UNIT=" + std::to_string(std::hash<std::string>{}(includes)));
  // Without std::print, libstdc++'s <ostream> omits <format>, which is half of its parse time.
  if ((prepared.language == Language::Cpp || prepared.language == Language::Cuda) &&
      std::ranges::none_of(files_, [](const auto& x) {
        return x.first != preludePath && mayUseFormatLibrary(x.second.tokens);
      }))
    arguments_.emplace_back("-D__cpp_lib_print=0");
  const bool needsSkippedRanges = hasConditional(files_.at(getMainFilePath()).tokens) ||
                                  std::ranges::any_of(files_, [](const auto& x) {
                                    return mayHaveConditionalPragma(x.second.tokens);
                                  });
  if (needsSkippedRanges)
    arguments_.insert(arguments_.end(), {"-Xclang", "-detailed-preprocessing-record"});
  clang_ = acquireTranslationUnit(arguments_, unsaved, !includes.empty());
  mainFile_ = clang_getFile(clang_, getMainFilePath().c_str());
  if (needsSkippedRanges) removeSkippedTokens();
}

// Directives stay, since they apply to the rest of the file.
void TranslationUnit::eraseSkippedBodies() {
  SourceFile& file = files_.at(getMainFilePath());
  auto body = prepared_.skippedBodies.begin();
  for (const Token& token : file.tokens) {
    const std::pair position(token.line - 1, token.column); // the first line is generated
    while (body != prepared_.skippedBodies.end() &&
           position >= std::pair(body->endLine, body->endColumn))
      ++body;
    if (body == prepared_.skippedBodies.end()) return;
    const bool isKept = token == "{" || token == "}" ||
                        (token.kind == Token::Kind::Directive && !token.isDirective("pragma"));
    if (position > std::pair(body->line, body->column) && !isKept)
      overwriteWithSpaces(file.aliasedText, token.offset, token.end());
  }
}

// Pragmas are read from the tokens, so those in an inactive branch of an #if must not be there.
void TranslationUnit::removeSkippedTokens() {
  CXSourceRangeList* skipped = clang_getAllSkippedRanges(clang_);
  for (const CXSourceRange& range : std::span(skipped->ranges, skipped->count)) {
    CXFile file = nullptr;
    unsigned begin = 0, end = 0;
    clang_getFileLocation(clang_getRangeStart(range), &file, nullptr, nullptr, &begin);
    clang_getFileLocation(clang_getRangeEnd(range), nullptr, nullptr, nullptr, &end);
    const auto known =
        file == nullptr ? files_.end() : files_.find(takeClangString(clang_getFileName(file)));
    if (known == files_.end()) continue;
    if (const SourceRange lines = toSourceRange(range); lines.line > 0)
      inactiveLines_.push_back({lines.line, lines.endLine});
    std::vector<Token>& tokens = known->second.tokens;
    // The second inclusion of a header skips everything inside its include guard.
    const std::size_t first = findTokenAtOffset(tokens, begin);
    if (first + 1 < tokens.size() && tokens[first].words.size() > 1 &&
        tokens[first + 1].isDirective("define") && tokens[first + 1].words.size() > 1 &&
        hasName(tokens[first].words, tokens[first + 1].words[1].text))
      continue;
    std::erase_if(tokens, [&](const Token& token) {
      return token.offset >= begin && token.offset < end &&
             (token.kind != Token::Kind::Directive || token.isDirective("pragma") ||
              token.isDirective("define"));
    });
  }
  clang_disposeSourceRangeList(skipped);
}

TranslationUnit::~TranslationUnit() {
  releaseTranslationUnit(arguments_, clang_);
}

void TranslationUnit::addFile(const std::string& path, std::string text) {
  SourceFile& file = files_[path];
  file.text = std::move(text);
  file.tokens = tokenize(file.text);
  file.aliasedText = applyMacroAliases(file.text, file.tokens, prepared_.configuration);
}

CXCursor TranslationUnit::getRootCursor() const {
  return clang_getTranslationUnitCursor(clang_);
}

TranslationUnit::SourcePosition TranslationUnit::toSourcePosition(CXSourceLocation location) const {
  CXFile file = nullptr;
  unsigned fileLine = 0, column = 0;
  clang_getFileLocation(location, &file, &fileLine, &column, nullptr);
  if (file == nullptr || clang_File_isEqual(file, mainFile_) == 0) return {};
  int line = static_cast<int>(fileLine) - 1;
  if (!prepared_.functionHeader.empty() && line >= prepared_.functionHeaderLine) {
    if (line == prepared_.functionHeaderLine) return {line, 1};
    line -= 2;
  }
  if (line > std::ssize(lines_))
    return {static_cast<int>(lines_.size()), static_cast<int>(lines_.back().size()) + 1};
  return {line, static_cast<int>(column)};
}

SourceRange TranslationUnit::toSourceRange(CXSourceRange range) const {
  const SourcePosition start = toSourcePosition(clang_getRangeStart(range));
  SourcePosition end = toSourcePosition(clang_getRangeEnd(range));
  if (start.line == 0) return {};
  if (std::pair(end.line, end.column) <= std::pair(start.line, start.column))
    end = {start.line, start.column + 1};
  return {start.line, start.column, end.line, end.column};
}

FileRange TranslationUnit::toFileRange(CXSourceRange range) const {
  if (const SourceRange inSource = toSourceRange(range); inSource.line > 0) return {"", inSource};
  CXFile file = nullptr;
  unsigned line = 0, column = 0, endLine = 0, endColumn = 0;
  clang_getFileLocation(clang_getRangeStart(range), &file, &line, &column, nullptr);
  clang_getFileLocation(clang_getRangeEnd(range), nullptr, &endLine, &endColumn, nullptr);
  const std::string path = file == nullptr ? "" : takeClangString(clang_getFileName(file));
  if (!path.starts_with(virtualKernelDirectory)) return {};
  return {path.substr(virtualKernelDirectory.size()),
          {static_cast<int>(line), static_cast<int>(column), static_cast<int>(endLine),
           static_cast<int>(endColumn)}};
}

std::string_view TranslationUnit::getSourceText(SourceRange range) const {
  if (range.line == 0) return {};
  const auto getPointer = [&](int line, int column) {
    const std::string_view text = lines_[line - 1];
    return text.data() + std::min<std::size_t>(column - 1, text.size());
  };
  return {getPointer(range.line, range.column), getPointer(range.endLine, range.endColumn)};
}

TokenLocation TranslationUnit::findSpellingToken(CXSourceLocation location) const {
  // Before libclang 19, only the tokenizer follows a macro back to its definition.
  CXToken* first = nullptr;
  unsigned count = 0, offset = 0;
  CXFile file = nullptr;
  clang_tokenize(clang_, clang_getRange(location, location), &first, &count);
  if (count > 0)
    clang_getFileLocation(clang_getTokenLocation(clang_, *first), &file, nullptr, nullptr, &offset);
  clang_disposeTokens(clang_, first, count);
  if (file == nullptr) return {};
  const auto known = files_.find(takeClangString(clang_getFileName(file)));
  if (known == files_.end()) return {};
  const Tokens tokens = known->second.tokens;
  const std::size_t after = findTokenAtOffset(tokens, offset + 1);
  if (after == 0) return {};
  const Token& token = tokens[after - 1];
  if (token.kind != Token::Kind::Directive) return {tokens, after - 1};
  const std::size_t word = findTokenAtOffset(token.words, offset);
  return word < token.words.size() ? TokenLocation{token.words, word, &token} : TokenLocation{};
}

std::string TranslationUnit::buildWrappedSource() const {
  const std::string& main = files_.at(getMainFilePath()).text;
  return prepared_.prelude + prepared_.macros + std::string(firstLine) +
         main.substr(main.find('\n'));
}

std::optional<TextSpan> TranslationUnit::findTextSpan(Tokens tokens) const {
  return findSpanOfText({tokens.front().text.begin(), tokens.back().text.end()});
}

std::optional<TextSpan> TranslationUnit::findSpanOfText(std::string_view spelled) const {
  for (const auto& [path, file] : files_) {
    const char* start = file.text.data();
    if (std::less{}(spelled.data(), start) || std::less{}(start + file.text.size(), spelled.data()))
      continue;
    std::size_t begin = spelled.data() - start;
    if (path == getMainFilePath())
      begin += prepared_.prelude.size() + prepared_.macros.size() + firstLine.size() -
               file.text.find('\n');
    const bool isHeader = path != getMainFilePath() && path != preludePath;
    return TextSpan{isHeader ? path.substr(virtualKernelDirectory.size()) : "",
                    static_cast<int>(begin), static_cast<int>(begin + spelled.size())};
  }
  return std::nullopt;
}

std::optional<TextSpan> TranslationUnit::findTextSpan(CXSourceRange range) const {
  CXFile file = nullptr;
  unsigned begin = 0, end = 0;
  clang_getExpansionLocation(clang_getRangeStart(range), &file, nullptr, nullptr, &begin);
  clang_getExpansionLocation(clang_getRangeEnd(range), nullptr, nullptr, nullptr, &end);
  const auto known =
      file == nullptr ? files_.end() : files_.find(takeClangString(clang_getFileName(file)));
  if (known == files_.end() || end <= begin || end > known->second.text.size()) return std::nullopt;
  return findSpanOfText(std::string_view(known->second.text).substr(begin, end - begin));
}

const Token* TranslationUnit::findUniqueMacroDefinition(std::string_view macro) const {
  const Token* found = nullptr;
  for (const auto& entry : files_)
    for (const Token& token : entry.second.tokens) {
      if (!token.isDirective("define") || token.words.size() < 3 || token.words[1] != macro)
        continue;
      if (found != nullptr && found->words.back().text != token.words.back().text) return nullptr;
      found = &token;
    }
  return found;
}

const Token* TranslationUnit::findLastMacroDefinition(std::string_view macro) const {
  const Token* found = nullptr;
  for (const auto& entry : files_)
    for (const Token& token : entry.second.tokens)
      if (token.isDirective("define") && token.words.size() > 1 && token.words[1] == macro)
        found = &token;
  return found;
}

bool TranslationUnit::isTestedByPreprocessor(std::string_view macro) const {
  for (const auto& entry : files_)
    for (const Token& token : entry.second.tokens) {
      if (!token.isDirective("if") && !token.isDirective("elif")) continue;
      const Tokens words = token.words;
      for (std::size_t i = 1; i < words.size(); ++i)
        if (words[i] == macro && words[i - 1] != "defined" && (i < 2 || words[i - 2] != "defined"))
          return true;
    }
  return false;
}

// The search for local headers reads only plainly written directives. This check catches the rest,
// before any diagnostic can quote a file outside the permitted directories.
void TranslationUnit::rejectIndirectIncludes() const {
  // Listing the includes costs more than the parse, so it is done only where it could find one.
  if (std::ranges::none_of(
          files_, [](const auto& x) { return mayHideIncludes(x.second.text, x.second.tokens); }))
    return;
  struct IncludeSearch {
    const TranslationUnit* unit;
    bool found = false;
  } search{this};
  const auto check = [](CXFile file, CXSourceLocation* stack, unsigned depth, CXClientData data) {
    auto& state = *static_cast<IncludeSearch*>(data);
    if (depth == 0) return;
    CXFile includer = nullptr;
    clang_getFileLocation(stack[0], &includer, nullptr, nullptr, nullptr);
    const auto& files = state.unit->files_;
    if (includer == nullptr || !files.contains(takeClangString(clang_getFileName(includer))) ||
        files.contains(takeClangString(clang_getFileName(file))))
      return;
    const TokenLocation spelling = state.unit->findSpellingToken(stack[0]);
    state.found |= spelling.directive == nullptr ||
                   !isInWordList(spelling.tokens[0].text, "include include_next import") ||
                   spelling.directive->text.find('\\') != std::string_view::npos;
  };
  clang_getInclusions(clang_, check, &search);
  if (search.found)
    throw InputError(translateMessage("include.any-indirect"),
                     translateMessage("include.indirect-hint"));
}

} // namespace rafter::frontend
