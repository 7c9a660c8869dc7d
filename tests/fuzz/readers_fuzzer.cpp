#include "core/formats/document_file.h"
#include "core/formats/import.h"
#include "core/frontend/frontend.h"
#include "core/kernel/gallery.h"
#include "core/machine/machine_json.h"
#include "core/machine/presets.h"
#include "core/probe/probe.h"
#include "tests/fuzz/mutators.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace rafter::fuzz {
namespace {

// hwloc XML is read from a file, and comes back from the helper as JSON.
ImportResult importTopology(std::string_view bytes) {
  // hwloc itself crashes on an object that lacks this. In Rafter that only ends the helper.
  for (auto at = bytes.find("<object"); at != std::string_view::npos;
       at = bytes.find("<object", at + 1)) {
    const std::string_view tag = bytes.substr(at, bytes.find('>', at) - at);
    const auto attribute = tag.find("\" complete_cpuset=\"0x");
    if (attribute == std::string_view::npos ||
        std::count(tag.begin(), tag.begin() + attribute, '"') % 2 == 0)
      throw InputError("an object has no complete_cpuset");
  }
  static const std::string file = "/proc/self/fd/" + std::to_string(memfd_create("topology", 0));
  std::ofstream(file) << bytes;
  return {.machines = {machineFromJson(machineToJson(loadMachineFromTopologyFile(file)), file)}};
}

Document importDocument(std::string_view bytes) {
  static const Machine textbook = preset("sx-9").value();
  ImportResult imported =
      bytes.starts_with('<') ? importTopology(bytes) : importBytes(bytes, "input");
  if (imported.document) return *imported.document;
  Document document{.scene = {.machine = textbook}};
  addToScene(document.scene, std::move(imported));
  return document;
}

// Every value that a reader accepts must be valid for the analysis.
void analyzeScene(const Scene& scene) {
  static const LoopNest triad = parse(findGalleryKernel("triad")->source).nest.value();
  try {
    for (const Kernel& kernel : scene.kernels)
      if (const auto* numbers = std::get_if<NumericKernel>(&kernel.definition))
        analyze(*numbers, scene.machine, scene.threads);
    analyze(triad, {}, {.method = TrafficMethod::Model}, scene.machine, scene.threads);
  } catch (const InputError&) { // NOLINT(bugprone-empty-catch): a reason is an answer
  }
}

} // namespace
} // namespace rafter::fuzz

// Any input is read or rejected, and whatever is read can be analyzed, saved and opened again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rafter;
  Document document;
  try {
    document = fuzz::importDocument({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  fuzz::analyzeScene(document.scene);
  parseDocument(serializeDocument(document), "saved.rafter");
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t maxSize, unsigned seed) {
  return rafter::fuzz::applyMutator(rafter::fuzz::mutateData, data, size, maxSize, seed);
}
