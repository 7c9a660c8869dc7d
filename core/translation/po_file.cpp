#include "core/translation/po_file.h"

#include "core/base/diagnostic.h"

#include <cerrno>
#include <gettext-po.h>
#include <memory>
#include <mutex>
#include <optional>
#include <system_error>
#include <utility>

namespace rafter::inline translation {
namespace {

// libgettextpo keeps its parser's state in globals, and passes no user data to its error handler.
std::mutex poReaderMutex;
std::optional<Diagnostic> firstPoError;

void recordPoError(int severity, po_message_t /*message*/, const char* /*file*/, std::size_t line,
                   std::size_t /*column*/, int /*isMultiline*/, const char* text) {
  if (severity == PO_SEVERITY_WARNING || firstPoError) return;
  firstPoError = Diagnostic{.message = text, .range = {.line = static_cast<int>(line)}};
}

void recordPoErrorPair(int severity, po_message_t message, const char* file, std::size_t line,
                       std::size_t column, int isMultiline, const char* text,
                       po_message_t /*otherMessage*/, const char* /*otherFile*/,
                       std::size_t /*otherLine*/, std::size_t /*otherColumn*/,
                       int /*isOtherMultiline*/, const char* /*otherText*/) {
  recordPoError(severity, message, file, line, column, isMultiline, text);
}

PoEntry readPoEntry(po_message_t message) {
  PoEntry entry{.english = po_message_msgid(message),
                .isFuzzy = po_message_is_fuzzy(message) != 0,
                .isObsolete = po_message_is_obsolete(message) != 0};
  if (const char* context = po_message_msgctxt(message)) entry.messageId = context;
  if (const char* plural = po_message_msgid_plural(message)) {
    entry.englishSingular = std::exchange(entry.english, plural);
    for (int index = 0; const char* form = po_message_msgstr_plural(message, index); ++index)
      entry.translations.emplace_back(form);
  } else {
    entry.translations.emplace_back(po_message_msgstr(message));
  }
  return entry;
}

} // namespace

std::vector<PoEntry> readPoFile(const std::filesystem::path& path) {
  const std::scoped_lock lock(poReaderMutex);
  firstPoError.reset();
  static constexpr po_xerror_handler handler{recordPoError, recordPoErrorPair};
  const std::unique_ptr<po_file, decltype(&po_file_free)> file(po_file_read(path.c_str(), &handler),
                                                               po_file_free);
  if (!file) firstPoError = Diagnostic{.message = std::generic_category().message(errno)};
  if (firstPoError) {
    firstPoError->file = path.string();
    throw InputError(*firstPoError);
  }

  std::vector<PoEntry> entries;
  const std::unique_ptr<struct po_message_iterator, decltype(&po_message_iterator_free)> iterator(
      po_message_iterator(file.get(), nullptr), po_message_iterator_free);
  while (po_message_t message = po_next_message(iterator.get()))
    if (PoEntry entry = readPoEntry(message); !entry.english.empty())
      entries.push_back(std::move(entry));
  return entries;
}

} // namespace rafter::inline translation
