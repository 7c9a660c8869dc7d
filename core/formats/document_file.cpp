#include "core/formats/document_file.h"

#include "core/base/files.h"
#include "core/base/message.h"
#include "core/base/output_file.h"
#include "core/encoding/decode.h"
#include "core/formats/document/paths.h"

#include <functional>

namespace rafter::inline formats {
namespace {

std::string computeBytesDigest(std::string_view bytes) {
  return std::to_string(std::hash<std::string_view>{}(bytes));
}

} // namespace

Document parseDocument(std::string_view text, const std::string& file) {
  if (text.empty())
    throw InputError(Diagnostic{.message = translateMessage("file.empty"), .file = file});
  return documentFromJson(parseJson(text, file), file);
}

Document loadDocument(const std::filesystem::path& path) {
  Document document = parseDocument(decodeText(readFile(path, maxDocumentBytes)), path.string());
  stored::resolvePaths(document, path);
  return document;
}

std::string saveDocument(Document document, const std::filesystem::path& path,
                         PathStorage pathStorage) {
  if (pathStorage == PathStorage::Portable) stored::makePathsPortable(document, path);
  const std::string text = serializeDocument(document);
  if (text.size() > maxDocumentBytes)
    throw InputError(
        Diagnostic{.message = translateMessage(
                       "document.too-large", {{"bytes", text.size()}, {"limit", maxDocumentBytes}}),
                   .hint = translateMessage("document.too-large-hint"),
                   .file = path.string()});
  writeOutputFile(path, OutputKind::Document, text);
  return computeBytesDigest(text);
}

std::string computeDocumentFileDigest(const std::filesystem::path& path) {
  try {
    return computeBytesDigest(readFile(path, maxDocumentBytes));
  } catch (const InputError&) {
    return {};
  }
}

} // namespace rafter::inline formats
