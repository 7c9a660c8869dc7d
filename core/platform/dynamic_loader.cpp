#include "core/platform/dynamic_loader.h"

#include <dlfcn.h>

namespace rafter::platform {

std::expected<void*, std::string> loadSharedLibrary(const std::string& path) {
  if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  return std::unexpected(dlerror());
}

void* findSymbol(void* library, const char* name) {
  return dlsym(library, name);
}

std::string findDefiningLibrary(const char* symbolName) {
  Dl_info info{};
  dladdr(dlsym(RTLD_DEFAULT, symbolName), &info);
  return info.dli_fname == nullptr ? "" : info.dli_fname;
}

} // namespace rafter::platform
