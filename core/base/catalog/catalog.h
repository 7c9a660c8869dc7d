#pragma once

#include <map>
#include <string_view>

// The English text of every message, as "id = pattern", sorted by id.
//
//   {name}             a string, a nested message, an integer, or a number to 3 significant digits
//   {name:style}       count (65 536), capacity (94 KiB), bytes (480 MB), seconds, percent, number,
//                      or a digit that gives the significant digits
//   {name|, | and }    a list, with its separator and optionally its last one; the default is ", "
//   id[one] = ...      the form for a message whose argument `count` is 1
namespace rafter::inline base {

// The patterns by key. A key is a message id, followed by the plural category for a form other than
// the general one: "common.cycles[one]".
using MessageCatalog = std::multimap<std::string_view, std::string_view, std::less<>>;

const MessageCatalog& getMessageCatalog();

// The English text, with one "key = pattern" for each line.
namespace english {
extern const std::string_view results;      // verdicts, derivations, figures and questions
extern const std::string_view window;       // menus, labels and tooltips
extern const std::string_view handouts;     // web pages and worksheets
extern const std::string_view errors;       // invalid files, settings and runs
extern const std::string_view sourceErrors; // the front ends' diagnostics
} // namespace english

} // namespace rafter::inline base
