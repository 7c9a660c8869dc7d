#pragma once

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/platform/dynamic_loader.h"

namespace rafter::inline device {

// Typed access to the functions of a shared library. Every failure throws InputError.
class SharedLibrary {
public:
  explicit SharedLibrary(const std::string& path) {
    const auto handle = platform::loadSharedLibrary(path);
    if (!handle)
      throw InputError(translateMessage("device.library-not-loaded", {{"reason", handle.error()}}));
    handle_ = *handle;
  }

  template <typename Function> Function* findFunction(const char* name) const { // null if absent
    return reinterpret_cast<Function*>(platform::findSymbol(handle_, name));
  }

  template <typename Function> Function* function(const char* name) const {
    auto* const address = findFunction<Function>(name);
    if (address == nullptr)
      throw InputError(translateMessage("device.missing-symbol", {{"name", name}}));
    return address;
  }

private:
  void* handle_ = nullptr;
};

} // namespace rafter::inline device
