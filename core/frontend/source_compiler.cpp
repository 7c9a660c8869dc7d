#include "core/frontend/source_compiler.h"

#include "core/base/integer_expression.h"
#include "core/base/message.h"
#include "core/frontend/outline/file_outline.h"
#include "core/frontend/size_defines.h"
#include "core/frontend/text/characters.h"
#include "core/frontend/text/expansion.h"
#include "core/frontend/text/loop_snippet.h"
#include "core/frontend/text/prelude.h"

#include <algorithm>
#include <format>
#include <tuple>
#include <utility>

namespace rafter::frontend {
namespace {

// The line of the #endif for the #if or #elif at `line`.
int findEndifLine(Tokens tokens, int line) {
  int depth = 1;
  for (const Token& token : tokens) {
    if (token.line <= line || token.words.empty()) continue;
    depth += token.words[0].text.starts_with("if") ? 1 : token.words[0] == "endif" ? -1 : 0;
    if (depth == 0) return token.line;
  }
  return line;
}

bool isInCapitals(const std::string& name) {
  return std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

// Whether `name` bounds a `for` loop, and is never declared, defined or tested.
bool isUndefinedSize(Tokens tokens, const std::string& name) {
  if (isMacroName(tokens, name)) return false;
  bool isBound = false;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == name && (isInWordList(tokens[i + 1].text, "= ( [ .") ||
                              (tokens[i - 1].isName() && tokens[i - 1] != "return")))
      return false;
    if (tokens[i] != "for") continue;
    const Tokens header = tokens.first(findClosingBracket(tokens, i + 1)).subspan(i + 1);
    const Tokens rest(std::find(header.begin(), header.end(), ";"), header.end());
    isBound |= hasName(rest, name);
  }
  return isBound;
}

} // namespace

SourceCompiler::SourceCompiler(const KernelSource& source, const CompilerOptions& options,
                               ParseResult& result)
    : source_(source), options_(options), result_(result) {
  setTexts(normalizeSourceText(source.text), {});
  rejectConfusableCharacters(tokens_);
  LocalHeaders local = readLocalHeaders(source, prepared_.text, tokens_, result.headerSignatures);
  result.headers = local.contents;
  std::string text = prepared_.text;
  for (auto& [name, edited] : local.editedTexts)
    (name.empty() ? text : local.contents[name]) = std::move(edited);
  setTexts(text, local.contents);
  {
    const std::vector<Token> allTokens = joinTokens();
    checkMacroExpansionLimit(allTokens, tokens_.size());
    checkExpressionLengthLimit(tokens_);
    readDefineOptions(allTokens);
  }
  prepared_.language = detectLanguage(source, tokens_);
  const auto rewrite = [this](const std::string& original) {
    const std::string defined = applyDefines(original, defines_);
    return prepared_.language == Language::Cuda ? rewriteCudaLaunches(defined) : defined;
  };
  for (auto& header : local.contents) header.second = rewrite(header.second);
  setTexts(rewrite(text), std::move(local.contents));
  wrapLoopSnippet();
  if (prepared_.language == Language::Cuda) addRuntimeCalls();
}

void SourceCompiler::setTexts(std::string text, HeaderContents headers) {
  if (text != prepared_.text) {
    prepared_.text = std::move(text);
    tokens_ = tokenize(prepared_.text);
  }
  if (headers == prepared_.headers) return;
  prepared_.headers = std::move(headers);
  for (const auto& [name, header] : prepared_.headers) headerTokens_[name] = tokenize(header);
}

std::vector<Token> SourceCompiler::joinTokens() const {
  std::vector<Token> allTokens = tokens_;
  for (const auto& header : headerTokens_) allTokens.append_range(header.second);
  return allTokens;
}

void SourceCompiler::readDefineOptions(Tokens allTokens) {
  for (const auto& [name, value] : source_.defines) {
    const std::vector<Token> words = tokenize(name);
    if (words.size() != 1 || !words[0].isName() ||
        value.find_first_of("\n\r\\#") != std::string::npos)
      throw InputError(
          translateMessage("define.malformed", {{"name", std::format("{:.60}", name)},
                                                {"value", std::format("{:.60}", value)}}),
          translateMessage("define.malformed-hint"));
    if (const auto size = parseIntegerExpression(value)) explicitSizes_[name] = *size;
    defines_[name] = normalizeDefineValue(value);
    if (isMacroName(allTokens, name) || name.starts_with('_') || name == "NDEBUG")
      macros_.insert(name);
    if (!hasName(allTokens, name)) unusedDefines_.push_back(name);
  }
}

void SourceCompiler::wrapLoopSnippet() {
  const std::vector<LineRange> conflicting = findConflictingBranches(tokens_);
  std::vector<Token> filtered;
  if (!conflicting.empty())
    std::ranges::copy_if(tokens_, std::back_inserter(filtered), [&](const Token& token) {
      return std::ranges::none_of(conflicting, [&](LineRange x) { return x.contains(token.line); });
    });
  const Tokens active = conflicting.empty() ? tokens_ : filtered;
  const auto index = findFirstTopLevelStatement(active);
  if (!index) return;
  const Token& first = active[*index];
  prepared_.functionHeaderLine = first.line;
  if (*index > 0 && active[*index - 1].line == first.line)
    throw InputError(translateMessage("syntax.outside-function"),
                     translateMessage("syntax.outside-function-hint", {{"brace", "}"}}),
                     first.getRange());
}

// Declaring the calls of the CUDA and HIP runtimes in advance saves a run of Clang.
void SourceCompiler::addRuntimeCalls() {
  std::set<std::string> called, declared;
  const auto search = [&](this const auto& self, Tokens code) -> void {
    for (std::size_t i = 0; i < code.size(); ++i) {
      self(code[i].words);
      if (i == 0 || i + 1 == code.size() || code[i + 1] != "(" || !isRuntimeName(code[i].text))
        continue;
      const bool isDeclaration =
          code[i - 1] == "*" || (code[i - 1].isName() && code[i - 1] != "return");
      (isDeclaration ? declared : called).emplace(code[i].text);
    }
  };
  search(tokens_);
  for (const auto& header : headerTokens_) search(header.second);
  for (const std::string& name : called)
    if (!declared.contains(name) && !getStubHeaders().at("cuda_runtime.h").contains(name))
      standardNames_.insert(name);
}

void SourceCompiler::compile(std::vector<SourceRange> skippedBodies,
                             const std::string& templateUse) {
  unit_.reset();
  prepared_.skippedBodies = std::move(skippedBodies);
  prepared_.epilogue = (prepared_.functionHeaderLine > 0 ? "}\n" : "") + templateUse;
  if (usesC17Fallback_)
    compileAs(*usesC17Fallback_);
  else
    compileInBestStandard();
  readUndefinedMacros();
}

// An #if reads an undefined macro as 0. That is a guess if a missing header may define it.
void SourceCompiler::readUndefinedMacros() {
  const bool isGuess = hasMissingHeader();
  undefinedMacros_.clear();
  for (ClangError& macro : unit_->collectUndefinedMacros()) {
    const std::string& name = macro.undeclaredName;
    Diagnostic& diagnostic = macro.diagnostic;
    const auto header = headerTokens_.find(diagnostic.file);
    if (name.starts_with('_') || name.contains("DEBUG") || name.contains("VERBOSE") ||
        diagnostic.range.line == 0)
      continue;
    macro.endifLine = findEndifLine(header == headerTokens_.end() ? tokens_ : header->second,
                                    diagnostic.range.line);
    diagnostic.message = translateMessage("define.unknown-in-condition", {{"name", name}});
    diagnostic.hint = translateMessage("define.unknown-in-condition-hint", {{"name", name}});
    (isGuess ? errors_ : undefinedMacros_).push_back(std::move(macro));
  }
}

bool SourceCompiler::hasMissingHeader() const {
  return std::ranges::any_of(errors_, [](const ClangError& x) { return !x.missingHeader.empty(); });
}

void SourceCompiler::compileInBestStandard() {
  const auto declared = std::tuple(macros_, undeclaredNames_);
  compileAs(usesC17Fallback_.emplace(false));
  // C23 removed declarations without prototypes, and made keywords of names such as bool.
  const auto countSyntaxErrors = [this] {
    return std::ranges::count_if(errors_, [](const ClangError& error) {
      return error.undeclaredName.empty() && error.missingHeader.empty();
    });
  };
  const std::pair c23ErrorCounts(countSyntaxErrors(), errors_.size());
  if (c23ErrorCounts.first == 0 || !prepared_.configuration.hasC17Fallback) return;
  std::tie(macros_, undeclaredNames_) = declared; // C23 takes K&R parameters for undeclared names
  compileAs(usesC17Fallback_.emplace(true));
  if (std::pair(countSyntaxErrors(), errors_.size()) <= c23ErrorCounts) return;
  std::tie(macros_, undeclaredNames_) = declared;
  compileAs(usesC17Fallback_.emplace(false));
}

void SourceCompiler::compileAs(bool usesC17Fallback) {
  constexpr int maxRoundCount = 12;
  unit_.reset();
  prepared_.configuration =
      headerTokens_.empty()
          ? configureParser(prepared_.language, options_, tokens_, usesC17Fallback)
          : configureParser(prepared_.language, options_, joinTokens(), usesC17Fallback);
  // Otherwise a private member of a class template could not be instantiated.
  if (prepared_.epilogue.contains("::"))
    prepared_.configuration.arguments.emplace_back("-fno-access-control");
  result_.headerSignatures.insert_range(prepared_.configuration.compilerStamps);
  for (int round = 0;; ++round) {
    unit_.reset();
    writeDeclarations();
    errors_ = unit_.emplace(prepared_).collectErrors();
    if (errors_.empty() || round == maxRoundCount || !addMissingDeclarations()) return;
  }
}

void SourceCompiler::writeDeclarations() {
  if (prepared_.language != Language::C)
    for (const char* name : {"ranges", "views", "mdspan"})
      if (hasName(tokens_, name)) standardNames_.insert(name);
  prepared_.prelude = (prepared_.language == Language::Cuda ? "#include <cuda_runtime.h>\n" : "") +
                      generateDeclarations(standardNames_, prepared_.language);
  if (prepared_.language == Language::Cuda && hasName(tokens_, "hipThreadIdx_x"))
    prepared_.prelude += "#include <hip/hip_runtime.h>\n";
  prepared_.macros.clear();
  if (prepared_.headers.contains(std::string(buildMacrosHeader)))
    prepared_.macros = std::format("#include <{}>\n", buildMacrosHeader);
  for (const std::string& name : macros_)
    prepared_.macros += std::format("#define {} {}\n", name, defines_.at(name));
  for (const std::string& name : undefinedSizes_)
    prepared_.macros += std::format("#define {} {}\n", name, undefinedSizeValue);
  if (prepared_.functionHeaderLine == 0) return;
  SnippetWrapper head =
      inferSnippetWrapper(tokens_, undeclaredNames_, source_.types, prepared_.language);
  prepared_.functionHeader = std::move(head.functionHeader);
  inferredDeclarations_ = std::move(head.inferredDeclarations);
}

bool SourceCompiler::isCalled(const std::string& name) const {
  return std::ranges::adjacent_find(tokens_, [&](const Token& a, const Token& b) {
           return a == name && (b == "(" || b.isName());
         }) != tokens_.end();
}

// True if another run may get further.
bool SourceCompiler::addMissingDeclarations() {
  // A missing header may declare the names of a snippet, or define its macros.
  const bool isHeaderMissing = hasMissingHeader();
  bool changed = false;
  const bool hasUnreadInclude =
      isHeaderMissing || std::ranges::any_of(errors_, &ClangError::isIndirectInclude);
  std::set<std::string> checkedNames;
  for (const ClangError& error : errors_) {
    const std::string& name = error.undeclaredName;
    if (name.empty()) continue;
    // Declaring a constant such as cudaHostAllocDefault as a function would only cost a run.
    if (prepared_.language == Language::Cuda && isRuntimeName(name) && !defines_.contains(name) &&
        error.diagnostic.file.empty() && !isCalled(name) && prepared_.functionHeaderLine == 0)
      continue;
    const bool isSnippet = prepared_.functionHeaderLine > 0 && error.diagnostic.file.empty() &&
                           error.diagnostic.range.line >= prepared_.functionHeaderLine;
    const bool isVariable =
        isSnippet && !isCalled(name) && isInWordList(name, "min max array vector");
    if (defines_.contains(name) && !(isSnippet && explicitSizes_.contains(name)))
      changed |= macros_.insert(name).second;
    else if (isStandardName(name, prepared_.language) && !isVariable)
      changed |= standardNames_.insert(name).second;
    else if (prepared_.functionHeaderLine == 0 && !hasUnreadInclude && isInCapitals(name) &&
             checkedNames.insert(name).second && isUndefinedSize(joinTokens(), name))
      changed |= undefinedSizes_.insert(name).second;
    else if (isSnippet && !isHeaderMissing && !isCalled(name) &&
             !std::ranges::contains(undeclaredNames_, name)) {
      undeclaredNames_.push_back(name);
      changed = true;
    }
  }
  return changed ||
         (std::ranges::any_of(
              errors_, [](const ClangError& error) { return !error.undeclaredName.empty(); }) &&
          dropReplacedMacros());
}

// Under #if !defined(N) && !defined(M), defining N beforehand leaves M undefined.
bool SourceCompiler::dropReplacedMacros() {
  const auto isReplaced = [&](const std::string& name) {
    const auto changes = [&](const std::string& text) {
      return applyDefines(text, {{name, "@"}}) != text;
    };
    return changes(prepared_.text) ||
           std::ranges::any_of(prepared_.headers,
                               [&](const auto& header) { return changes(header.second); });
  };
  return !std::exchange(hasDroppedMacros_, true) && std::erase_if(macros_, isReplaced) > 0;
}

} // namespace rafter::frontend
