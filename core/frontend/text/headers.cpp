#include "core/frontend/text/headers.h"

#include "core/base/files.h"
#include "core/base/message.h"
#include "core/encoding/decode.h"
#include "core/frontend/text/characters.h"
#include "core/frontend/text/prelude.h"
#include "core/frontend/text/project.h"
#include "core/frontend/text/stub_headers.h"
#include "core/frontend/text/toolkit_headers.h"

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

namespace rafter::frontend {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxHeaderCount = 200;
constexpr std::size_t maxHeaderBytes = 4 * maxSourceBytes;

bool escapesDirectory(const fs::path& name) {
  return name.is_absolute() || std::find(name.begin(), name.end(), "..") != name.end();
}

InputError makeForbiddenIncludeError(const std::string& name, SourceRange range) {
  return InputError(translateMessage("include.forbidden", {{"name", name}}),
                    translateMessage("include.forbidden-hint"), range);
}

// The file named by "name" or <name> at the start of `words`.
std::optional<std::string> parseIncludeName(Tokens words) {
  if (words.empty()) return std::nullopt;
  const std::string_view first = words[0].text;
  if (first.size() > 2 && first.front() == '"' && first.back() == '"')
    return std::string(first.substr(1, first.size() - 2));
  const auto close = std::find(words.begin(), words.end(), ">");
  if (first != "<" || close == words.end()) return std::nullopt;
  return std::string(first.end(), close->text.begin());
}

// A header of the project must not hide one of these, unless an -I option asks for that.
bool isLibraryHeader(const std::string& name) {
  return !fs::path(name).has_extension() || name.starts_with("sys/") ||
         getLibcStubHeaders().contains(name) || getStubHeaders().contains(name) ||
         getToolkitStubHeaders().contains(name) ||
         isInWordList(name, "ctype.h errno.h fcntl.h fenv.h float.h getopt.h limits.h memory.h "
                            "pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h strings.h");
}

class HeaderSearch {
public:
  HeaderSearch(const KernelSource& source, FileSignatures& searchedFiles)
      : embeddedHeaders_(source.headers), searchedFiles_(searchedFiles),
        project_(findProject(source.file, searchedFiles)) {
    if (!source.file.empty()) addDirectory(fs::absolute(source.file).parent_path());
    for (const std::string& directory : source.includeDirectories) addDirectory(directory);
    const std::string name(buildMacrosHeader);
    if (!project_.macros.empty())
      found.contents[name] = project_.macros;
    else if (embeddedHeaders_.contains(name))
      loadHeader(name, {}, {});
  }

  LocalHeaders found;

  // `name` is "" for the source. `directory` is where the file was found, if that is known.
  void scanIncludes(const std::string& name, const std::string& text, Tokens tokens,
                    const fs::path& directory) {
    std::string edited;
    std::size_t copiedBytes = 0;
    for (const Token& token : tokens) {
      if (token.words.empty()) continue;
      const Tokens words = token.words;
      std::string error;
      const auto resolve = [&](std::size_t operand) {
        if (error.empty())
          error = resolveInclude(words.subspan(operand), name, directory, token.getRange());
      };
      for (std::size_t i = 0; i + 2 < words.size(); ++i)
        if (isInWordList(words[i].text, "__has_include __has_include_next __has_embed") &&
            words[i + 1] == "(" && words[i - (i > 0 ? 1 : 0)] != "define")
          resolve(i + 2);
      if (!error.empty() && !token.isDirective("define"))
        throw InputError(error == indirectIncludeMarker ? translateMessage("include.indirect")
                                                        : error,
                         "", token.getRange());
      if (isInWordList(words[0].text, "include include_next import embed")) resolve(1);
      if (error.empty()) continue;
      edited.append(text, copiedBytes, token.offset - copiedBytes).append("#error ").append(error);
      edited.append(std::ranges::count(token.text, '\n'), '\n');
      copiedBytes = token.end();
    }
    if (copiedBytes > 0) found.editedTexts[name] = edited.append(text, copiedBytes);
  }

private:
  struct HeaderFile {
    std::string text;
    fs::path directory;
  };

  void addDirectory(const fs::path& directory) {
    std::error_code error;
    const fs::path canonicalPath = fs::canonical(directory, error);
    if (!error) directories_.push_back(canonicalPath);
  }

  bool mayRead(const fs::path& canonicalPath) const {
    return project_.containsHeader(canonicalPath) ||
           std::ranges::any_of(directories_, [&](const fs::path& directory) {
             return !escapesDirectory(canonicalPath.lexically_relative(directory));
           });
  }

  // A directory that the user did not name is only a guess, so it causes no errors.
  std::optional<HeaderFile> readHeaderAt(const fs::path& path, const std::string& name,
                                         bool isGuess, SourceRange range) const {
    std::error_code error;
    if (isGuess && (!fs::is_regular_file(path, error) ||
                    bytes_ + fs::file_size(path, error) > maxHeaderBytes / 2 ||
                    fs::file_size(path, error) > maxSourceBytes ||
                    found.contents.size() >= maxHeaderCount / 2))
      return std::nullopt;
    const fs::path canonicalPath = fs::canonical(path, error);
    if (!error && !mayRead(canonicalPath)) {
      if (isGuess) return std::nullopt;
      throw makeForbiddenIncludeError(name, range);
    }
    searchedFiles_.emplace(path.string(), getFileSignature(path));
    // A directory named "vector" does not hide <vector>.
    if (error || fs::is_directory(canonicalPath)) return std::nullopt;
    try {
      return HeaderFile{decodeText(readFile(canonicalPath, maxSourceBytes)), path.parent_path()};
    } catch (const InputError& inputError) {
      throw InputError(
          translateMessage("include.unreadable",
                           {{"name", name}, {"reason", inputError.diagnostic().message}}),
          translateMessage("include.unreadable-hint"), range);
    }
  }

  // `siblingPath` is where the header would be if it is beside its includer.
  std::optional<HeaderFile> readHeader(const std::string& name, const fs::path& siblingPath,
                                       SourceRange range) const {
    if (const auto known = embeddedHeaders_.find(name); known != embeddedHeaders_.end())
      return HeaderFile{known->second, {}};
    const bool mayGuess = !isLibraryHeader(name);
    if (mayGuess && !siblingPath.empty())
      if (auto file = readHeaderAt(siblingPath, name, true, range)) return file;
    for (const fs::path& directory : directories_)
      if (auto file = readHeaderAt(directory / name, name, false, range)) return file;
    if (mayGuess)
      for (const fs::path& directory : project_.includeDirectories)
        if (auto file = readHeaderAt(directory / name, name, true, range)) return file;
    return std::nullopt;
  }

  bool loadHeader(const std::string& name, const fs::path& siblingPath, SourceRange range) {
    if (found.contents.contains(name)) return true;
    const auto file = readHeader(name, siblingPath, range);
    if (!file) return false;
    bytes_ += file->text.size();
    if (found.contents.size() >= maxHeaderCount || bytes_ > maxHeaderBytes)
      throw InputError(translateMessage("include.too-large", {{"name", name},
                                                              {"files", found.contents.size() + 1},
                                                              {"bytes", bytes_},
                                                              {"maxFiles", maxHeaderCount},
                                                              {"maxBytes", maxHeaderBytes}}),
                       translateMessage("include.too-large-hint"), range);
    try {
      const std::string& text = found.contents[name] = normalizeSourceText(file->text);
      const std::vector<Token> tokens = tokenize(text);
      rejectConfusableCharacters(tokens);
      scanIncludes(name, text, tokens, file->directory);
    } catch (const InputError& inputError) {
      Diagnostic located = inputError.diagnostic();
      if (located.file.empty()) located.file = name;
      throw InputError(located);
    }
    return true;
  }

  // Returns the text of an #error if Clang must not see this include.
  std::string resolveInclude(Tokens words, const fs::path& includer, const fs::path& directory,
                             SourceRange range) {
    const auto name = parseIncludeName(words);
    if (!name) return std::string(indirectIncludeMarker);
    const bool isQuoted = words[0] != "<";
    const fs::path siblingPath = directory.empty() || !isQuoted ? fs::path() : directory / *name;
    const std::string nestedName = (includer.parent_path() / *name).string();
    if (((isQuoted || !isLibraryHeader(*name)) && loadHeader(nestedName, siblingPath, range)) ||
        loadHeader(*name, {}, range) || !escapesDirectory(*name))
      return {};
    if (fs::path(*name).is_absolute() || name->contains('\\'))
      throw makeForbiddenIncludeError(*name, range);
    return std::format("include '{}' file not found", *name);
  }

  const HeaderContents& embeddedHeaders_;
  FileSignatures& searchedFiles_;
  Project project_;
  std::vector<fs::path> directories_;
  std::size_t bytes_ = 0;
};

} // namespace

LocalHeaders readLocalHeaders(const KernelSource& source, const std::string& text, Tokens tokens,
                              FileSignatures& searchedFiles) {
  HeaderSearch search(source, searchedFiles);
  search.scanIncludes("", text, tokens, {});
  return std::move(search.found);
}

} // namespace rafter::frontend
