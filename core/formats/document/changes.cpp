#include "core/formats/document/changes.h"

#include "core/base/json_codec.h"
#include "core/base/message.h"
#include "core/base/number_format.h"

#include <algorithm>

namespace rafter::inline formats::stored {
namespace {

void applyKernelChange(Json& kernels, const std::string& key, const Json& change) {
  const auto id = parseInteger(key);
  if (!id) throw InputError(translateMessage("document.invalid-kernel-key", {{"key", key}}));
  auto kernel = std::find_if(kernels.begin(), kernels.end(), [&](const Json& entry) {
    return entry.contains("id") && entry["id"] == *id;
  });
  if (kernel == kernels.end()) kernel = kernels.insert(kernels.end(), Json{{"id", *id}});
  if (change.is_null())
    kernels.erase(kernel);
  else
    kernel->merge_patch(change);
}

} // namespace

Json applySceneChange(Json scene, Json change) {
  checkJsonType(change, Json::value_t::object);
  if (change.contains("kernels") && change["kernels"].is_object()) {
    if (!scene["kernels"].is_array()) scene["kernels"] = Json::array();
    for (const auto& entry : change["kernels"].items())
      applyKernelChange(scene["kernels"], entry.key(), entry.value());
    change.erase("kernels");
  }
  scene.merge_patch(change);
  return scene;
}

} // namespace rafter::inline formats::stored
