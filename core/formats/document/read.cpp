#include "core/base/join.h"
#include "core/base/message.h"
#include "core/document/measurement_json.h"
#include "core/document/stored_message.h"
#include "core/formats/document/changes.h"
#include "core/formats/document/checks.h"
#include "core/formats/document/fields.h"
#include "core/formats/document/migration.h"
#include "core/formats/document_file.h"
#include "core/kernel/kernel_json.h"
#include "core/machine/machine_json.h"
#include "core/machine/presets.h"

#include <format>
#include <utility>

namespace rafter::inline formats::stored {
namespace {

// A step that gives only a change copies the previous scene, so a small file can expand greatly.
constexpr std::size_t maxRepeatedBytes = 64'000'000;
constexpr std::size_t maxMachineReferences = 20'000;

Json joinCodeLines(Json code) {
  if (code.contains("text") && code["text"].is_array())
    code["text"] = join(code["text"].get<std::vector<std::string>>(), "\n");
  return code;
}

class DocumentReader : public DocumentSchema {
public:
  Document readDocument(const Json& json) {
    if (json.contains("machines"))
      withJsonPath("machines", [&] { readMachines(json["machines"]); });
    if (json.contains("points")) withJsonPath("points", [&] { readPoints(json["points"]); });
    previousScene_ = json.value("scene", Json());
    Document result;
    decodeFields(json, result, *this, {"rafter", "format", "machines", "points"});
    if (json["format"] == 1) migrateDocumentFromFormat1(result);
    return result;
  }

  static void validate(auto& value) { validateStored(value); }

  void decode(const Json& json, Kernel& kernel) {
    decodeFields(json, kernel, *this, {"numbers"});
    const Json* numbers = findJsonMember(json, "numbers");
    if ((numbers != nullptr) == (findJsonMember(json, "code") != nullptr))
      throw InputError(translateMessage("document.code-or-numbers"));
    if (numbers)
      withJsonPath("numbers", [&] { kernel.definition = numbers->get<NumericKernel>(); });
  }

  static void decode(const Json& code, KernelDefinition& definition) {
    definition = joinCodeLines(code).get<KernelSource>();
  }

  static void decode(const Json& json, Message& message) { message = decodeStoredMessage(json); }

  void decode(const Json& json, LessonStep& step) {
    if (++stepCount_ > maxSteps)
      throw InputError(translateMessage("document.too-many-steps", {{"limit", maxSteps}}));
    decodeFields(json, step, *this, {"change"});
    if (const Json* scene = findJsonMember(json, "scene")) {
      previousScene_ = *scene;
      return;
    }
    withJsonPath("change", [&] {
      const Json change = json.value("change", Json::object());
      if (change.contains("kernels") && change["kernels"].size() > maxKernels)
        throw InputError(
            translateMessage("document.too-many-scene-kernels",
                             {{"kernels", change["kernels"].size()}, {"limit", maxKernels}}));
      previousScene_ = applySceneChange(std::move(previousScene_), change);
      repeatedBytes_ += serializeJson(previousScene_, -1).size();
      if (repeatedBytes_ > maxRepeatedBytes)
        throw InputError(translateMessage(
            "document.scenes-too-large", {{"bytes", repeatedBytes_}, {"limit", maxRepeatedBytes}}));
      decodeJson(previousScene_, step.scene, *this);
    });
  }

  void decode(const Json& json, Machine& machine) {
    if (!json.is_string()) throw JsonError({}, translateMessage("document.expected-machine-name"));
    if (++machineReferences_ > maxMachineReferences)
      throw InputError(translateMessage("document.too-many-machine-references",
                                        {{"limit", maxMachineReferences}}));
    const auto& key = json.get_ref<const std::string&>();
    const auto storedMachine = machines_.find(key);
    std::optional<Machine> found =
        storedMachine != machines_.end() ? storedMachine->second : preset(key);
    if (!found)
      throw InputError(
          translateMessage("document.unknown-machine", {{"name", std::format("{:.60}", key)}}));
    machine = std::move(*found);
  }

  void decode(const Json& json, SharedPoints& points) {
    const auto found = json.is_string() ? points_.find(json.get<std::string>()) : points_.end();
    if (found == points_.end())
      throw JsonError({}, translateMessage("document.expected-points-name"));
    points = found->second;
  }

private:
  void readMachines(const Json& json) {
    checkJsonType(json, Json::value_t::object);
    for (const auto& entry : json.items())
      withJsonPath(entry.key(),
                   [&] { machines_[entry.key()] = machineFromJson(entry.value(), {}); });
  }

  void readPoints(const Json& json) {
    std::map<std::string, std::vector<ImportedPoint>> sets;
    decodeJson(json, sets, *this);
    for (auto& [key, points] : sets)
      points_[key] = std::make_shared<const std::vector<ImportedPoint>>(std::move(points));
  }

  std::map<std::string, Machine> machines_;
  std::map<std::string, SharedPoints> points_;
  Json previousScene_;
  std::size_t stepCount_ = 0;
  std::size_t repeatedBytes_ = 0;
  std::size_t machineReferences_ = 0;
};

void checkFormat(const Json& json, const std::string& file) {
  const auto makeError = [&](std::string message, std::string hint = {}) {
    return InputError(
        Diagnostic{.message = std::move(message), .hint = std::move(hint), .file = file});
  };
  if (!json.contains("rafter") || json["rafter"] != "document")
    throw makeError(translateMessage("document.not-document"));
  if (!json.contains("format") || !json["format"].is_number_unsigned() || json["format"] == 0)
    throw makeError(translateMessage("document.no-format"));
  if (json["format"].get<std::uint64_t>() > documentFormat)
    throw makeError(translateMessage("document.newer-format", {{"format", json["format"].dump()},
                                                               {"supported", documentFormat}}),
                    translateMessage("document.newer-format-hint"));
}

} // namespace
} // namespace rafter::inline formats::stored

rafter::Document rafter::documentFromJson(const Json& json, const std::string& file) {
  stored::checkFormat(json, file);
  try {
    return stored::DocumentReader().readDocument(json);
  } catch (const JsonError& error) {
    throw InputError(Diagnostic{
        .message =
            translateMessage(error.isSentence ? "document.damaged" : "document.damaged-value",
                             {{"path", error.path}, {"problem", error.problem}}),
        .hint = translateMessage("document.damaged-hint"),
        .file = file});
  }
}
