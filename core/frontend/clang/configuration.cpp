#include "core/frontend/clang/configuration.h"

#include "core/base/message.h"
#include "core/frontend/clang/library.h"
#include "core/kernel/toolchain.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <functional>

namespace rafter::frontend {
namespace {

using Flags = std::vector<std::string>;

void forEachName(Tokens tokens, const std::function<void(const Token&)>& visit) {
  for (const Token& token : tokens) {
    if (token.isName()) visit(token);
    forEachName(token.words, visit);
  }
}

// True for the operand of _Pragma("omp for"), and for the argument of a macro that builds it.
bool hasThreadDirectiveText(Tokens tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (hasThreadDirectiveText(token.words) ||
        (token.text.starts_with("\"omp ") &&
         hasThreadDirectiveText(tokenize(token.text.substr(1)))) ||
        (token == "omp" && i + 1 < tokens.size() &&
         isInWordList(tokens[i + 1].text, "parallel for loop")))
      return true;
  }
  return false;
}

// True if the source calls the OpenMP API, or tests _OPENMP and has a directive for threads.
// The result does not depend on the thread count, so every run compiles the same branch.
bool requiresOpenMp(Tokens tokens) {
  bool callsApi = false;
  bool hasThreadDirective = hasName(tokens, "_Pragma") && hasThreadDirectiveText(tokens);
  forEachName(tokens, [&](const Token& name) { callsApi |= name.text.starts_with("omp_"); });
  for (const Token& token : tokens)
    hasThreadDirective |= token.isDirective("pragma") && token.words.size() > 2 &&
                          isInWordList(token.words[1].text, "omp acc") &&
                          !isInWordList(token.words[2].text, "simd declare");
  return callsApi || (hasThreadDirective && hasName(tokens, "_OPENMP"));
}

// Returns the -D and -U flags, each joined to its value.
Flags selectMacroFlags(const CompilerOptions& options) {
  Flags selected;
  for (const Flags* flags : {&options.flags, &options.unapprovedFlags})
    for (std::size_t i = 0; i < flags->size(); ++i) {
      std::string flag = (*flags)[i];
      if (!flag.starts_with("-D") && !flag.starts_with("-U")) continue;
      if (flag.size() == 2 && i + 1 < flags->size()) flag += (*flags)[++i];
      if (flag.size() > 2) selected.push_back(std::move(flag));
    }
  return selected;
}

// Returns the -std flag for the standard that the compiler implements. A draft value of
// __STDC_VERSION__, as in GCC 12, means that the keywords of C23 are missing.
std::string selectStandardFlag(const Toolchain& toolchain, Language language) {
  const auto macro =
      toolchain.macros.find(language == Language::C ? "__STDC_VERSION__" : "__cplusplus");
  const long version =
      macro == toolchain.macros.end() ? 0 : std::strtol(macro->second.c_str(), nullptr, 10);
  using Standards = std::vector<std::pair<long, std::string_view>>; // by their maximum version
  static const Standards cStandards{
      {199900, "89"}, {199901, "99"}, {201112, "11"}, {202310, "17"}, {202311, "23"}};
  static const Standards cppStandards{{199711, "++98"}, {201103, "++11"}, {201402, "++14"},
                                      {201703, "++17"}, {202002, "++20"}, {202302, "++23"}};
  const Standards& standards = language == Language::C ? cStandards : cppStandards;
  const auto found =
      std::ranges::lower_bound(standards, version, {}, &Standards::value_type::first);
  const std::string_view newest = language == Language::C ? "2y" : "++26";
  return std::format("-std={}{}", toolchain.macros.contains("__STRICT_ANSI__") ? "c" : "gnu",
                     found == standards.end() ? newest : found->second);
}

// The compiler's private headers (stddef.h, immintrin.h) use its own built-in functions, so
// libclang's take their position in the search order.
void addIncludeArguments(const Toolchain& toolchain, Flags& arguments) {
  arguments.insert(arguments.end(), {"-nostdinc", "--gcc-toolchain=/rafter"});
  bool hasBuiltInHeaders = false;
  for (const std::filesystem::path directory : toolchain.includeDirectories) {
    std::error_code error;
    const bool isPrivate = !hasBuiltInHeaders && exists(directory / "stdarg.h", error) &&
                           exists(directory / "stddef.h", error);
    hasBuiltInHeaders |= isPrivate;
    if (directory.filename() != "include-fixed")
      arguments.push_back("-isystem" + (isPrivate ? getMainFilePath() : directory.string()));
    if (isPrivate && exists(directory / "omp.h", error))
      arguments.push_back(std::format("-DRAFTER_OPENMP_HEADER=\"{}/omp.h\"", directory.string()));
  }
  if (!hasBuiltInHeaders) arguments.push_back("-isystem" + getMainFilePath());
}

std::string formatDefineFlag(const std::string& name, const std::string& definition) {
  const std::size_t bodyStart = definition.starts_with('(') ? definition.find(')') + 1 : 0;
  return std::format("-D{}{}={}", name, definition.substr(0, bodyStart),
                     definition.substr(bodyStart));
}

void addMacroArguments(const Toolchain& toolchain, Tokens tokens,
                       ParserConfiguration& configuration) {
  Flags& arguments = configuration.arguments;
  const Flags baseArguments = arguments;
  std::set<std::string> names;
  forEachName(tokens, [&](const Token& token) {
    if (token.text.starts_with('_')) names.emplace(token.text);
  });
  if (toolchain.macros.contains("__CHAR_UNSIGNED__")) arguments.emplace_back("-funsigned-char");
  for (const auto& [name, definition] : toolchain.macros)
    if (!name.starts_with('_')) arguments.push_back(formatDefineFlag(name, definition));
  for (const std::string& name : names) {
    const auto macro = toolchain.macros.find(name);
    if (macro != toolchain.macros.end())
      arguments.push_back(formatDefineFlag(macroAliasPrefix + name.substr(1), macro->second));
    if (macro != toolchain.macros.end() || getPredefinedMacros(baseArguments).contains(name))
      configuration.aliasedMacros.insert(name);
  }
}

// Returns a name that is reserved for the compiler, and that a conditional directive tests.
std::string_view findTestedCompilerMacro(Tokens tokens) {
  for (const Token& token : tokens) {
    if (token.words.empty() ||
        !isInWordList(token.words[0].text, "if elif ifdef ifndef elifdef elifndef"))
      continue;
    for (const Token& word : token.words)
      if ((word.text.starts_with("__") && word.text.ends_with("__")) || word == "_OPENMP")
        return word.text;
  }
  return {};
}

void addUnknownMacroWarning(const CompilerOptions& options, Tokens tokens,
                            ParserConfiguration& configuration) {
  const std::string_view macro = findTestedCompilerMacro(tokens);
  if (macro.empty()) return;
  configuration.warning = {.message = translateMessage(options.isApproved
                                                           ? "define.compiler-not-queried"
                                                           : "define.compiler-not-confirmed",
                                                       {{"macro", macro}}),
                           .hint = translateMessage("define.compiler-hint"),
                           .severity = Severity::Warning};
}

} // namespace

ParserConfiguration configureParser(Language language, const CompilerOptions& options,
                                    Tokens tokens, bool usesC17Fallback) {
  ParserConfiguration configuration{.arguments = buildClangArguments(language)};
  Flags& arguments = configuration.arguments;
  Flags& languageFlags = configuration.languageFlags;
  const auto hasFlag = [&](std::string_view prefix) {
    return std::ranges::any_of(options.flags, [&](auto& x) { return x.starts_with(prefix); });
  };
  if (language == Language::OpenCl) {
    if (hasFlag("-cl-fast-relaxed-math")) arguments.emplace_back("-cl-fast-relaxed-math");
    arguments.append_range(selectMacroFlags(options));
    return configuration;
  }

  // GCC 12 and Clang 14 know C23 and C++23 only by these names.
  const bool isC = language == Language::C;
  languageFlags = {!isC ? "-std=gnu++2b" : usesC17Fallback ? "-std=gnu17" : "-std=gnu2x"};
  if (!isC) languageFlags.emplace_back("-Drestrict=__restrict");
  std::string standardFlag = languageFlags.front();
  if (requiresOpenMp(tokens)) languageFlags.emplace_back("-fopenmp");

  const Language hostLanguage = isC ? Language::C : Language::Cpp;
  const auto query = [&](const CompilerOptions& queried) -> std::optional<Toolchain> {
    const auto program = findCompilerProgram(queried.compiler, hostLanguage);
    Flags flags = languageFlags;
    if (language != Language::Cuda) flags.append_range(queried.flags); // those are NVRTC's
    return program ? queryToolchain(*program, hostLanguage, flags) : std::nullopt;
  };
  std::optional<Toolchain> toolchain = query(options);
  if (!options.isApproved || (!toolchain && options != CompilerOptions{}))
    addUnknownMacroWarning(options, tokens, configuration);
  if (!toolchain) toolchain = query({});
  if (toolchain) {
    standardFlag = selectStandardFlag(*toolchain, hostLanguage);
    configuration.compilerStamps = toolchain->programStamps;
  } else if (isC) { // the search for a GCC installation tries a thousand directories
    arguments.emplace_back("--gcc-toolchain=/rafter");
  }
  arguments.push_back(standardFlag);
  configuration.hasC17Fallback = isC && !standardFlag.ends_with("17") && !hasFlag("-std=");
  if (toolchain) {
    addMacroArguments(*toolchain, tokens, configuration);
    addIncludeArguments(*toolchain, arguments);
  }
  arguments.append_range(selectMacroFlags(options));
  return configuration;
}

std::string applyMacroAliases(std::string text, Tokens tokens,
                              const ParserConfiguration& configuration) {
  forEachName(tokens, [&](const Token& name) {
    if (configuration.aliasedMacros.contains(name.text)) text[name.offset] = macroAliasPrefix;
  });
  return text;
}

} // namespace rafter::frontend
