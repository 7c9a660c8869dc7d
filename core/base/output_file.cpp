#include "core/base/output_file.h"

#include "core/base/ascii.h"
#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/message.h"

#include <algorithm>
#include <fstream>

namespace rafter::inline base {
namespace {

std::string describeOutputConflict(OutputKind kind) {
  switch (kind) {
  case OutputKind::Document: return translateMessage("file.exists-not-document");
  case OutputKind::Machine: return translateMessage("file.exists-not-machine");
  case OutputKind::Svg: return translateMessage("file.exists-not-svg");
  case OutputKind::Pdf: return translateMessage("file.exists-not-pdf");
  case OutputKind::Png: return translateMessage("file.exists-not-png");
  case OutputKind::AnswerKeyCsv: return translateMessage("sheet.exists-not-key");
  case OutputKind::ChartCsv: return translateMessage("file.exists-not-csv");
  case OutputKind::WebPage: return translateMessage("file.exists-not-web-page");
  }
  return {};
}

std::string readFilePrefix(const std::filesystem::path& path) {
  std::string prefix(65'536, '\0');
  std::ifstream stream(path, std::ios::binary);
  stream.read(prefix.data(), std::ssize(prefix));
  prefix.resize(static_cast<std::size_t>(stream.gcount()));
  return prefix;
}

// Returns null if the file is not readable JSON.
Json parseJsonFileOrNull(const std::filesystem::path& path) {
  try {
    return parseJson(readFile(path, 256'000'000), {});
  } catch (const InputError&) {
    return {};
  }
}

bool hasOutputKind(const std::filesystem::path& path, OutputKind kind) {
  const std::string buffer = readFilePrefix(path);
  std::string_view prefix = buffer;
  if (prefix.starts_with("\uFEFF")) prefix.remove_prefix(3);
  const auto contains = [&](std::string_view part) { return prefix.find(part) != prefix.npos; };
  switch (kind) {
  case OutputKind::Document: {
    // This also accepts a damaged document, such as one with merge conflict markers.
    if (path.extension() == ".rafter" && contains("\"rafter\"")) return true;
    const Json json = parseJsonFileOrNull(path);
    return json.contains("rafter") && json["rafter"] == "document";
  }
  case OutputKind::Machine: {
    const Json json = parseJsonFileOrNull(path);
    const auto hasList = [&](const char* key) {
      return json.contains(key) && json[key].is_array();
    };
    return hasList("compute") && hasList("bandwidth");
  }
  case OutputKind::Svg: return prefix.starts_with('<') && contains("<svg");
  case OutputKind::Pdf: return prefix.starts_with("%PDF-");
  case OutputKind::Png: return prefix.starts_with("\x89PNG");
  case OutputKind::AnswerKeyCsv: return prefix.starts_with("variant,question,");
  case OutputKind::ChartCsv: return prefix.starts_with("kind,name,level,");
  case OutputKind::WebPage: return contains(R"(<meta name="generator" content="Rafter">)");
  }
  return false;
}

} // namespace

bool hasExtension(const std::filesystem::path& path, std::string_view extension) {
  return std::ranges::equal(path.extension().native(), extension, {}, [](char character) {
    return isAsciiUpperCase(character) ? static_cast<char>(character - 'A' + 'a') : character;
  });
}

void checkOutputFile(const std::filesystem::path& path, OutputKind kind) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  // file_size fails for a missing file, a directory and a device. writeFile rejects the last two.
  const std::uintmax_t size = std::filesystem::file_size(target, error);
  if (error || size == 0 || hasOutputKind(target, kind)) return;
  throw InputError(Diagnostic{.message = describeOutputConflict(kind),
                              .hint = translateMessage("file.exists-hint"),
                              .file = path.string()});
}

void writeOutputFile(const std::filesystem::path& path, OutputKind kind, std::string_view bytes) {
  checkOutputFile(path, kind);
  writeFile(path, bytes);
}

} // namespace rafter::inline base
