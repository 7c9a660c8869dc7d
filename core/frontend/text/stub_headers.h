#pragma once

#include "core/frontend/text/headers.h"

namespace rafter::frontend {

// Returns declarations of the C library, by header name. They come last in the include path, so
// only a computer without system headers uses them.
const HeaderContents& getLibcStubHeaders();

} // namespace rafter::frontend
