#include "core/formats/import.h"

#include "core/base/files.h"
#include "core/base/hash.h"
#include "core/base/message.h"
#include "core/encoding/decode.h"
#include "core/formats/document/checks.h"
#include "core/formats/document/paths.h"
#include "core/formats/document_file.h"
#include "core/formats/readers.h"
#include "core/formats/table/text.h"
#include "core/kernel/language_detection.h"
#include "core/kernel/unsupported_languages.h"
#include "core/machine/machine_json.h"

#include <algorithm>

namespace rafter::inline formats {
namespace {

bool hasExtension(const std::filesystem::path& path,
                  std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, toAsciiLowerCase(path.extension().string())) > 0;
}

Kernel makeSourceKernel(std::string_view bytes, const std::filesystem::path& path) {
  const std::string text = decodeText(bytes);
  return {.name = path.stem().string(),
          .definition =
              KernelSource{.text = text, .file = path.string(), .fileDigest = computeHash(text)}};
}

ImportResult importJson(std::string_view text, const std::filesystem::path& path) {
  const Json json = parseJson(text, path.string());
  if (json.contains("rafter") && json["rafter"] == "document")
    return {.document = documentFromJson(json, path.string())};
  if (auto roofs = readEmpiricalRoofline(json, path.stem().string())) return std::move(*roofs);
  if (json.contains("compute") || json.contains("bandwidth"))
    return {.machines = {machineFromJson(json, path.string())}};
  throw InputError(translateMessage("import.unknown-json"));
}

ImportResult importTable(std::string_view text, const std::string& name,
                         const ColumnChoices& choices) {
  for (const auto reader : {readNsightCompute, readAdvisorSurvey, readAdvisorRoofs})
    if (auto result = reader(text, name)) return std::move(*result);
  if (auto result = readPointTable(text, name, choices)) return std::move(*result);
  throw InputError(translateMessage("import.no-table"), translateMessage("import.no-table-hint"));
}

ImportResult importByFileType(std::string_view bytes, const std::filesystem::path& path,
                              const ColumnChoices& choices) {
  if (hasSourceExtension(path)) return {.kernels = {makeSourceKernel(bytes, path)}};
  rejectUnsupportedExtension(path);
  if (bytes.starts_with("PK\x03\x04"))
    throw InputError(translateMessage("import.workbook"), translateMessage("import.workbook-hint"));
  const std::string text = decodeText(bytes);
  const std::string_view content = trimCell(text);
  if (content.empty()) throw InputError(translateMessage("file.empty"));
  if (hasExtension(path, {".rafter"})) return {.document = parseDocument(text, path.string())};
  if (hasExtension(path, {".json"}) || content.starts_with("{\"") || content.starts_with("{\n"))
    return importJson(text, path);
  return importTable(text, path.stem().string(), choices);
}

// The readers report only line numbers; this adds `path` to their errors.
template <typename Read>
auto attachFileToErrors(const std::filesystem::path& path, const Read& read) {
  try {
    return read();
  } catch (const InputError& inputError) {
    Diagnostic diagnostic = inputError.diagnostic();
    diagnostic.file = path.string();
    if (const auto* columnError = dynamic_cast<const ColumnChoiceError*>(&inputError))
      throw ColumnChoiceError(std::move(diagnostic), columnError->sample());
    throw InputError(std::move(diagnostic));
  }
}

} // namespace

bool hasSourceExtension(const std::filesystem::path& path) {
  if (findLanguageByExtension(path)) return true;
  return hasExtension(path, {".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx",
                             ".cl", ".cu", ".cuh", ".hip"});
}

ImportResult importBytes(std::string_view bytes, const std::filesystem::path& path,
                         const ColumnChoices& choices) {
  ImportResult result =
      attachFileToErrors(path, [&] { return importByFileType(bytes, path, choices); });
  // Values that are invalid in a machine file would produce a document that cannot be reopened.
  for (const Machine& machine : result.machines)
    machineFromJson(machineToJson(machine), path.string());
  for (Diagnostic& warning : result.warnings) warning.file = path.string();
  return result;
}

ImportResult importFile(const std::filesystem::path& path, const ColumnChoices& choices) {
  if (hasSourceExtension(path)) return {.kernels = {importKernelFile(path)}};
  const std::size_t limit = hasExtension(path, {".rafter"}) ? maxDocumentBytes : maxImportBytes;
  ImportResult result = importBytes(readFile(path, limit), path, choices);
  if (result.document) stored::resolvePaths(*result.document, path);
  return result;
}

ImportResult importPastedCells(std::string_view text, const ColumnChoices& choices) {
  if (text.size() > maxImportBytes)
    throw InputError(translateMessage("import.paste-too-large",
                                      {{"bytes", text.size()}, {"limit", maxImportBytes}}));
  return importBytes(text, "Pasted cells", choices);
}

Kernel importKernelFile(const std::filesystem::path& path) {
  return attachFileToErrors(path,
                            [&] { return makeSourceKernel(readFile(path, maxSourceBytes), path); });
}

void addToScene(Scene& scene, ImportResult imported) {
  if (scene.kernels.size() + imported.kernels.size() > stored::maxKernels)
    throw InputError(
        translateMessage("document.too-many-kernels", {{"limit", stored::maxKernels}}));
  for (Machine& machine : imported.machines) {
    if (&machine == &imported.machines.front())
      scene.setMachine(std::move(machine));
    else
      scene.overlays.push_back(std::move(machine));
  }
  for (Kernel& kernel : imported.kernels) {
    const auto* numbers = std::get_if<NumericKernel>(&kernel.definition);
    if (numbers != nullptr && numbers->bytes[MemoryLevel::L1])
      scene.view.markers = MarkerMode::PerLevel;
    scene.addKernel(std::move(kernel));
  }
  for (PointSet& set : imported.pointSets) {
    // A point is compared with the roof of its own level.
    scene.view.cacheRoofs |= std::ranges::any_of(
        *set.points, [](const ImportedPoint& point) { return point.level != MemoryLevel::Dram; });
    if (scene.view.seriesMode == SeriesMode::Hidden) // as a measured size sweep leaves it
      scene.view.seriesMode = SeriesMode::WithMarkers;
    scene.pointSets.push_back(std::move(set));
  }
}

} // namespace rafter::inline formats
