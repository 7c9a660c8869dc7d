#pragma once

#include "core/base/json.h"
#include "core/document/document.h"

#include <filesystem>

namespace rafter::inline formats {

inline constexpr int documentFormat = 5;
inline constexpr std::size_t maxDocumentBytes = 256'000'000;

std::string serializeDocument(const Document& document);

// These throw InputError, with the location and the cause, for a corrupt document or a newer
// format.
Document documentFromJson(const Json& json, const std::string& file);
Document parseDocument(std::string_view text, const std::string& file);
// Also resolves relative paths against the directory of `path`.
Document loadDocument(const std::filesystem::path& path);

enum class PathStorage : std::uint8_t {
  Portable, // relative to the document, and without the user's name
  Verbatim, // for recovery files, which are private and stored elsewhere
};

// Returns the digest of the file as it was written.
std::string saveDocument(Document document, const std::filesystem::path& path,
                         PathStorage pathStorage = PathStorage::Portable);

// Detects modification by another process. Returns "" if the file cannot be read.
std::string computeDocumentFileDigest(const std::filesystem::path& path);

} // namespace rafter::inline formats
