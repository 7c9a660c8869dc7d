#pragma once

#include "core/document/document.h"

namespace rafter::test {

// Every field differs from its default, so that one which a file loses is noticed.
Document makeFullDocument();

// Point sets compare by address: this makes `read` share `written`'s wherever they are equal.
Document sharePointSets(Document read, const Document& written);

} // namespace rafter::test
