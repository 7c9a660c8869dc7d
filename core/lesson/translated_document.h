#pragma once

#include "core/document/document.h"

#include <string_view>

namespace rafter::inline lesson {

// The id of the language that `document` is shown in: English, unless its own is installed.
std::string getDocumentLocale(const Document& document);

// Sets the language of `document`, and translates the text that is still as Rafter supplied it:
// that of a built-in lesson or figure, and the name of a gallery kernel whose code is unchanged.
void setDocumentLocale(Document& document, std::string_view localeId);

// Returns a built-in lesson or figure in the calling thread's locale.
Document translateBuiltInDocument(Document document);

} // namespace rafter::inline lesson
