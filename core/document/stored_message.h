#pragma once

#include "core/base/json.h"
#include "core/base/message.h"

// A sentence that a document keeps, such as a run's note, so that it can be shown in any language:
//
//   {"text": "In English.", "message": ["id", ["argument", 1]]}
//
// A message that no longer renders as its text, and a plain string, are read as verbatim text.
namespace rafter::inline document {

Message makeVerbatimMessage(const std::string& text); // empty if `text` is

Json encodeStoredMessage(const Message& message);
Message decodeStoredMessage(const Json& json); // throws JsonError

} // namespace rafter::inline document
