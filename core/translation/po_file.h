#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace rafter::inline translation {

// One entry of a gettext file.
struct PoEntry {
  std::string messageId;                 // msgctxt; empty for built-in text
  std::string english;                   // msgid_plural if there is one, or else msgid
  std::string englishSingular;           // msgid, if there is a msgid_plural
  std::vector<std::string> translations; // one for each plural form
  bool isFuzzy = false;
  bool isObsolete = false;
};

// Returns the entries after the header. Throws InputError for a file that libgettextpo rejects.
std::vector<PoEntry> readPoFile(const std::filesystem::path& path);

} // namespace rafter::inline translation
