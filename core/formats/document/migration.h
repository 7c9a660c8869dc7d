#pragma once

#include "core/document/document.h"

namespace rafter::inline formats::stored {

// Format 1 stored hidden lines and label offsets under English display names. Replaces those with
// the ids of format 2 in every scene. Formats 3 and 4 only add keys. An embedded machine has its
// own format version.
void migrateDocumentFromFormat1(Document& document);

} // namespace rafter::inline formats::stored
