#include "core/base/ascii.h"
#include "core/base/built_in_text.h"
#include "core/base/message.h"
#include "core/formats/readers.h"
#include "core/formats/table/point_columns.h"
#include "core/formats/table/text.h"

#include <algorithm>
#include <format>

namespace rafter::inline formats {
namespace {

constexpr std::size_t maxErtRates = 100;

const Json& findErtNode(const Json& json, const std::string& path) {
  static const Json absent;
  const Json::json_pointer pointer(path);
  return json.contains(pointer) ? json[pointer] : absent;
}

// A setting is text, or a list that starts with it.
std::string readErtSetting(const Json& json, const std::string& path) {
  const Json& part = findErtNode(json, path);
  const Json& first = part.is_array() && !part.empty() ? part.front() : part;
  return first.is_string() ? first.get<std::string>() : "";
}

std::vector<std::pair<std::string, double>> readErtRates(const Json& json,
                                                         const std::string& path) {
  const Json& data = findErtNode(json, path);
  if (data.size() > maxErtRates)
    throw InputError(
        translateMessage("ert.too-many-entries",
                         {{"path", path}, {"entries", data.size()}, {"limit", maxErtRates}}));
  std::vector<std::pair<std::string, double>> rates;
  for (const Json& entry : data) {
    if (!entry.is_array() || entry.size() != 2 || !entry[0].is_string() || !entry[1].is_number() ||
        entry[1] <= 0)
      throw InputError(translateMessage(
          "ert.invalid-entry",
          {{"path", path}, {"entry", std::format("{:.60}", serializeJson(entry, -1))}}));
    rates.emplace_back(entry[0].get<std::string>(), entry[1].get<double>());
  }
  return rates;
}

// The lower-case letters and digits of a label: "DDR4 memory" has the words ddr4 and memory.
class ErtLabel {
public:
  explicit ErtLabel(std::string_view label) {
    words_.emplace_back();
    for (const char c : toAsciiLowerCase(label)) {
      if (isAsciiLowerCase(c) || isAsciiDigit(c))
        words_.back() += c;
      else if (!words_.back().empty())
        words_.emplace_back();
    }
  }

  bool containsAny(std::initializer_list<std::string_view> words) const {
    return std::ranges::find_first_of(words_, words) != words_.end();
  }

  bool containsPair(std::string_view first, std::initializer_list<std::string_view> second) const {
    return std::ranges::adjacent_find(words_, [&](const auto& one, const auto& next) {
             return one == first && std::ranges::contains(second, next);
           }) != words_.end();
  }

  std::optional<Precision> findPrecision() const {
    if (containsAny({"bf16", "bfloat16"})) return Precision::Bf16;
    if (containsAny({"fp16", "f16", "hp", "half", "half2", "float16"})) return Precision::Fp16;
    if (containsAny({"tf32"})) return Precision::Tf32;
    if (containsAny({"fp8"})) return Precision::Fp8;
    if (containsAny({"int8"})) return Precision::Int8;
    if (containsAny({"int", "int16", "int32", "int64", "integer"})) return Precision::Other;
    if (containsAny({"fp64", "f64", "dp", "double", "float64"})) return Precision::Fp64;
    if (containsAny({"fp32", "f32", "sp", "float", "float32"}) ||
        (containsAny({"single"}) &&
         !containsPair("single", {"thread", "threaded", "core", "socket", "node", "gpu"})))
      return Precision::Fp32;
    return std::nullopt;
  }

  std::optional<MemoryLevel> findLevel() const {
    if (containsAny({"shared", "local", "constant", "texture", "host", "system", "l4"}))
      return std::nullopt;
    for (const std::string& word : words_)
      if (const auto level = parseLevelName(word == "l1d" ? "l1" : word)) return level;
    return containsAny({"memory"}) ? std::optional(MemoryLevel::Dram) : std::nullopt;
  }

private:
  std::vector<std::string> words_;
};

// ERT's default is doubles. A run that was configured for one precision may leave it out of labels.
Precision getErtDefaultPrecision(const Json& json) {
  const std::string configured = readErtSetting(json, "/empirical/metadata/CONFIG/ERT_PRECISION");
  if (containsText(configured, ",")) return Precision::Fp64;
  return ErtLabel(configured).findPrecision().value_or(Precision::Fp64);
}

void addErtComputeRates(Machine& machine, const Json& json, bool isDataSheet) {
  const std::string origin = isDataSheet ? "data sheet" : "measured";
  for (const auto& [text, gflops] :
       readErtRates(json, isDataSheet ? "/spec/gflops/data" : "/empirical/gflops/data")) {
    const ErtLabel label(text);
    const bool isTensorRate = label.containsAny({"tensor"});
    // The run's precision is not that of its tensor cores.
    const Precision precision = label.findPrecision().value_or(
        isTensorRate ? Precision::Other : getErtDefaultPrecision(json));
    const bool hasUnknownFormat = precision == Precision::Other;
    const bool isMatrixRate = !hasUnknownFormat && (isTensorRate || precision == Precision::Tf32);
    ComputeRate rate{.name = origin,
                     .precision = precision,
                     .gflops = gflops,
                     .isReference = isDataSheet || hasUnknownFormat,
                     .unit = isMatrixRate ? ComputeUnit::Matrix : ComputeUnit::Vector};
    if (label.containsAny({"nofma"}) || label.containsPair("no", {"fma"}))
      rate.mix = InstructionMix::AddMultiply;
    if (label.containsAny({"scalar"})) rate.lanes = 1;
    // Lines of one name would merge.
    if (hasUnknownFormat || isMatrixRate || rate.mix != InstructionMix::Best || rate.lanes ||
        std::ranges::any_of(machine.compute, [&](const ComputeRate& other) {
          return other.name == origin && other.precision == precision;
        }))
      rate.name = std::format("{} ({})", text, origin);
    machine.compute.push_back(std::move(rate));
  }
}

void addErtBandwidths(ImportResult& result, const Json& json, bool isDataSheet) {
  const std::string origin = isDataSheet ? "data sheet" : "measured";
  const auto rates =
      readErtRates(json, isDataSheet ? "/spec/gbytes/data" : "/empirical/gbytes/data");
  for (const auto& [text, gbs] : rates) {
    const std::optional<MemoryLevel> level = ErtLabel(text).findLevel();
    if (!level) {
      result.warnings.push_back(makeImportWarning(
          translateMessage("ert.unknown-level", {{"name", std::format("{:.40}", text)}})));
      continue;
    }
    const bool sharesLevel = std::ranges::count_if(rates, [&](const auto& other) {
                               return ErtLabel(other.first).findLevel() == level;
                             }) > 1; // HBM beside DDR
    result.machines.front().bandwidth.push_back(
        {.level = *level,
         .pattern = sharesLevel ? std::format("{} ({})", text, origin) : origin,
         .gbs = gbs,
         .isReference = isDataSheet});
  }
}

// ERT names the first cache that it detects L1. Its read-modify-write loop bypasses a GPU's L1.
void relabelGpuCache(Machine& machine) {
  const auto hasLevel = [&](MemoryLevel level) {
    return std::ranges::contains(machine.bandwidth, level, &BandwidthRate::level);
  };
  if (!hasLevel(MemoryLevel::L1) || hasLevel(MemoryLevel::L2)) return;
  for (BandwidthRate& rate : machine.bandwidth)
    if (rate.level == MemoryLevel::L1) rate.level = MemoryLevel::L2;
  machine.warning = markTranslatable(
      "The file's L1 bandwidth is shown as L2: the Empirical Roofline Tool names the "
      "first cache that it detects L1, and on a GPU that is the L2.");
}

bool isErtOptionEnabled(const Json& json, const std::string& option) {
  const std::string path = "/empirical/metadata/CONFIG/" + option;
  return toAsciiLowerCase(readErtSetting(json, path)) == "true" ||
         findErtNode(json, path) == true || findErtNode(json, path + "/0") == true;
}

} // namespace

std::optional<ImportResult> readEmpiricalRoofline(const Json& json, const std::string& name) {
  if (!json.contains("empirical")) return std::nullopt;
  const std::string host = readErtSetting(json, "/empirical/metadata/HOSTNAME");
  const bool gpu = isErtOptionEnabled(json, "ERT_GPU") || isErtOptionEnabled(json, "ERT_HIP");
  ImportResult result{.machines = {{.id = "ert",
                                    .name = host.empty() ? name : host,
                                    .kind = gpu ? MachineKind::Gpu : MachineKind::Cpu,
                                    .source = "Empirical Roofline Tool",
                                    .writeAllocate = !gpu}}};
  Machine& machine = result.machines.front();
  addErtComputeRates(machine, json, false);
  addErtBandwidths(result, json, false);
  if (std::ranges::all_of(machine.compute, &ComputeRate::isReference) || machine.bandwidth.empty())
    throw InputError(translateMessage("ert.incomplete"));
  if (gpu) relabelGpuCache(machine);
  addErtComputeRates(machine, json, true);
  addErtBandwidths(result, json, true);
  return result;
}

} // namespace rafter::inline formats
