#pragma once

#include <expected>
#include <string>

namespace rafter::platform {

// Returns a handle, or the loader's error message. The library stays loaded until the process
// exits, since its threads may still run.
std::expected<void*, std::string> loadSharedLibrary(const std::string& path);

void* findSymbol(void* library, const char* name); // null if absent

// Returns the path of the loaded library that defines `symbolName`, or "" if there is none.
std::string findDefiningLibrary(const char* symbolName);

} // namespace rafter::platform
