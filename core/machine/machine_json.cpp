#include "core/machine/machine_json.h"

#include "core/base/files.h"
#include "core/base/join.h"
#include "core/base/json_codec.h"
#include "core/base/message.h"
#include "core/machine/migration.h"

#include <algorithm>
#include <bit>
#include <format>

namespace rafter::inline machine {
namespace {

constexpr std::size_t maxRateEntries = 4096;
constexpr std::size_t maxLinkCount = 64;
constexpr std::size_t maxMachineFileBytes = 16'000'000;
constexpr double maxCacheBytes = 0x1p40;
constexpr double maxMemoryBytes = 0x1p53;
constexpr int maxWayCount = 1 << 20;

// If "cores" is omitted, it defaults to the largest thread count among the rates. Invalid counts
// are clamped here, and reported when their fields are decoded.
int findCoreCount(const Json& json) {
  const auto getCount = [](const Json* count) {
    const double number = count && count->is_number() ? count->get<double>() : 1;
    return number >= 1 ? static_cast<int>(std::min<double>(number, maxCoreCount)) : 1;
  };
  if (const Json* cores = findJsonMember(json, "cores")) return getCount(cores);
  int coreCount = 1;
  for (const char* key : {"compute", "bandwidth"})
    if (const Json* rates = findJsonMember(json, key))
      for (const Json& rate : *rates)
        coreCount = std::max(coreCount, getCount(findJsonMember(rate, "threads")));
  return coreCount;
}

struct MachineSchema : JsonSchema {
  static constexpr bool rejectsUnknownKeys = true;
  static constexpr bool allowsCommentKey = true;
  static constexpr bool ignoresEnumCase = true;

  int coreCount = 1;
  std::int64_t formatVersion = 1;

  static constexpr auto getFields(const Cache&) {
    return std::tuple{Field{"level", &Cache::level}.required().onlyIf(isCacheLevel),
                      Field{"line_bytes", &Cache::lineBytes}.inRange(1, 4096),
                      Field{"bytes", &Cache::bytes}.required(), Field{"ways", &Cache::ways},
                      Field{"shared_by_cores", &Cache::sharedByCores}.inRange(1, maxCoreCount)};
  }

  template <typename Rate> auto appendCommonRateFields(const auto&... fields) const {
    return std::tuple{fields..., Field{"threads", &Rate::threads}.inRange(1, coreCount),
                      Field{"spread", &Rate::spread}.inRange(0, 1000),
                      Field{"unstable", &Rate::isUnstable}.omitDefault(),
                      Field{"reference", &Rate::isReference}.omitDefault()};
  }

  auto getFields(const ComputeRate&) const {
    return appendCommonRateFields<ComputeRate>(
        Field{"name", &ComputeRate::name}, Field{"precision", &ComputeRate::precision}.required(),
        Field{"unit", &ComputeRate::unit}.omitDefault(), Field{"mix", &ComputeRate::mix},
        Field{"lanes", &ComputeRate::lanes}.inRange(1, maxCoreCount),
        Field{"gflops", &ComputeRate::gflops}.required().inRange(minRate, maxRate));
  }

  auto getFields(const BandwidthRate&) const {
    return appendCommonRateFields<BandwidthRate>(
        Field{"level", &BandwidthRate::level}.required(), Field{"pattern", &BandwidthRate::pattern},
        Field{"gbs", &BandwidthRate::gbs}.required().inRange(minRate, maxRate));
  }

  static constexpr auto getFields(const LinkRate&) {
    return std::tuple{Field{"name", &LinkRate::name}.required(),
                      Field{"gbs", &LinkRate::gbs}.required().inRange(minRate, maxRate)};
  }

  static constexpr auto getFields(const SizeSample&) {
    return std::tuple{Field{"bytes", &SizeSample::bytes}.required().inRange(1, maxMemoryBytes),
                      Field{"gbs", &SizeSample::gbs}.required().inRange(minRate, maxRate)};
  }

  static constexpr auto getFields(const Latencies&) {
    return std::tuple{Field{"add", &Latencies::add}.required().inRange(0.01, 1e6),
                      Field{"multiply", &Latencies::multiply}.required().inRange(0.01, 1e6),
                      Field{"fma", &Latencies::fma}.inRange(0.01, 1e6),
                      Field{"divide", &Latencies::divide}.required().inRange(0.01, 1e6)};
  }

  static constexpr auto getFields(const PerAccessKind&) {
    return std::tuple{Field{"load", &PerAccessKind::load}.required().inRange(0.01, 1e6),
                      Field{"store", &PerAccessKind::store}.required().inRange(0.01, 1e6),
                      Field{"update", &PerAccessKind::update}.required().inRange(0.01, 1e6)};
  }

  static constexpr auto getFields(const LevelLatency&) {
    return std::tuple{Field{"level", &LevelLatency::level}.required(),
                      Field{"latency_ns", &LevelLatency::nanoseconds}.required().inRange(0.01, 1e6),
                      Field{"random_misses", &LevelLatency::randomMisses}.omitDefault(),
                      Field{"strided_misses", &LevelLatency::stridedMisses}.omitDefault()};
  }

  static constexpr auto getFields(const Tlb&) {
    return std::tuple{Field{"entries", &Tlb::entryCount}.required().inRange(4, 1 << 20),
                      Field{"page_bytes", &Tlb::pageBytes}.inRange(4096, 1 << 29),
                      Field{"walk_ns", &Tlb::walkNanoseconds}.required().inRange(0.01, 1e6),
                      Field{"concurrent_walks", &Tlb::concurrentWalks}};
  }

  static constexpr auto getFields(const UnalignedCost&) {
    return std::tuple{Field{"vector_bytes", &UnalignedCost::vectorBytes}.required().inRange(8, 256),
                      Field{"load", &UnalignedCost::load}.required().inRange(1, 1000),
                      Field{"store", &UnalignedCost::store}.required().inRange(1, 1000)};
  }

  static constexpr auto getFields(const AccessCosts&) {
    return std::tuple{Field{"levels", &AccessCosts::levels}.maxItems(allLevels.size()),
                      Field{"tlb", &AccessCosts::tlb}.omitDefault(),
                      Field{"huge_page_tlb", &AccessCosts::hugePageTlb}.omitDefault(),
                      Field{"set_conflict_ns", &AccessCosts::setConflictNanoseconds}.omitDefault(),
                      Field{"unaligned", &AccessCosts::unaligned}.omitDefault()};
  }

  static constexpr auto getFields(const GpuProfile&) {
    return std::tuple{Field{"sms", &GpuProfile::smCount}.required().inRange(1, maxCoreCount),
                      Field{"clock_ghz", &GpuProfile::clockGhz}.required().inRange(1e-3, 1000),
                      Field{"threads_per_sm", &GpuProfile::maxThreadsPerSm}.inRange(32, 65'536),
                      Field{"blocks_per_sm", &GpuProfile::maxBlocksPerSm}.inRange(1, 2048),
                      Field{"l1_bytes", &GpuProfile::l1Bytes}.inRange(1024, maxCacheBytes),
                      Field{"l2_bytes_per_cycle", &GpuProfile::l2BytesPerCycle}.inRange(0.01, 1e6),
                      Field{"l2_latency", &GpuProfile::l2LatencyCycles}.inRange(1, 1e6),
                      Field{"dram_latency", &GpuProfile::dramLatencyCycles}.inRange(1, 1e6)};
  }

  static constexpr auto getFields(const Topology&) {
    return std::tuple{Field{"part", &Topology::objectType}.required(),
                      Field{"index", &Topology::index}.inRange(0, maxCoreCount),
                      Field{"bytes", &Topology::bytes}.omitDefault().inRange(0, maxMemoryBytes),
                      Field{"children", &Topology::children}.omitDefault().maxItems(maxCoreCount)};
  }

  static constexpr auto getFields(const MeasurementCondition&) {
    return std::tuple{
        Field{"kind", &MeasurementCondition::kind},
        Field{"cpu_share", &MeasurementCondition::cpuShare}.omitDefault().inRange(0, 1),
        Field{"threads", &MeasurementCondition::threadCount}.omitDefault().inRange(0, maxCoreCount),
        Field{"text", &MeasurementCondition::text}.omitDefault()};
  }

  static constexpr auto getFields(const Machine&) {
    return std::tuple{
        Field{"id", &Machine::id}.omitDefault(),
        Field{"name", &Machine::name},
        Field{"kind", &Machine::kind},
        Field{"source", &Machine::source}.omitDefault(),
        Field{"caution", &Machine::warning}.omitDefault(),
        Field{"fingerprint", &Machine::fingerprint}.omitDefault(),
        Field{"measured_on", &Machine::measuredOn}.omitDefault(),
        Field{"instructions", &Machine::instructionSet}.omitDefault(),
        Field{"edited", &Machine::isEdited}.omitDefault(),
        Field{"cores", &Machine::cores}.inRange(1, maxCoreCount),
        Field{"clock_ghz", &Machine::clockGhz}.inRange(1e-6, 1000),
        Field{"write_allocate", &Machine::writeAllocate},
        Field{"caches", &Machine::caches}.maxItems(3),
        Field{"compute", &Machine::compute}.maxItems(maxRateEntries),
        Field{"bandwidth", &Machine::bandwidth}.maxItems(maxRateEntries),
        Field{"links", &Machine::links}.omitDefault().maxItems(maxLinkCount),
        Field{"size_curve", &Machine::sizeCurve}.omitDefault().maxItems(maxRateEntries),
        Field{"conditions", &Machine::conditions},
        Field{"latencies", &Machine::latencies}.omitDefault(),
        Field{"access_costs", &Machine::accessCosts}.omitDefault(),
        Field{"fpga", &Machine::fpga}.omitDefault(),
        Field{"gpu", &Machine::gpu}.omitDefault(),
        Field{"topology", &Machine::topology}.omitDefault(),
    };
  }

  void decode(const Json& json, ComputeRate& rate) {
    rate = {.name = "peak", .threads = coreCount};
    decodeFields(json, rate, *this);
    if (formatVersion <= 2) migrateComputeRateFromFormat2(rate);
  }

  void decode(const Json& json, BandwidthRate& rate) {
    rate = {.pattern = "sustained", .threads = coreCount};
    decodeFields(json, rate, *this);
  }

  void decode(const Json& json, MeasurementCondition& condition) {
    if (!json.is_string())
      decodeFields(json, condition, *this);
    else if (formatVersion == 1)
      condition = migrateConditionFromFormat1(json.get<std::string>());
    else
      json.get_to(condition.text);
  }

  void decode(const Json& json, Machine& machine) {
    if (const Json* format = findJsonMember(json, "format"))
      withJsonPath("format",
                   [&] { formatVersion = decodeJsonInteger(*format, 1, machineFormatVersion); });
    machine.cores = coreCount = findCoreCount(json);
    decodeFields(json, machine, *this, {"format"});
    if (!findJsonMember(json, "write_allocate"))
      machine.writeAllocate = machine.kind == MachineKind::Cpu;
  }

  void validate(Cache& cache) const {
    if (cache.lineBytes < 8 || !std::has_single_bit(static_cast<unsigned>(cache.lineBytes)))
      throw JsonError("line_bytes",
                      translateMessage("hardware.line-size", {{"value", cache.lineBytes}}));
    const auto bytes = static_cast<double>(cache.bytes);
    checkJsonRange("bytes", bytes, cache.lineBytes, maxCacheBytes);
    const std::uint64_t lineCount = cache.bytes / cache.lineBytes;
    checkJsonRange("ways", cache.ways.value_or(1), 1,
                   std::min<double>(static_cast<double>(lineCount), maxWayCount));
    cache.sharedByCores = std::min(coreCount, cache.sharedByCores);
  }

  static void validate(const Tlb& tlb) {
    if (!std::has_single_bit(static_cast<unsigned>(tlb.pageBytes)))
      throw JsonError("page_bytes",
                      translateMessage("hardware.page-size", {{"value", tlb.pageBytes}}));
  }

  static void validate(AccessCosts& costs) {
    std::ranges::sort(costs.levels, {}, &LevelLatency::level);
    if (const auto duplicate = std::ranges::adjacent_find(costs.levels, {}, &LevelLatency::level);
        duplicate != costs.levels.end())
      throw JsonError("levels", translateMessage("hardware.duplicate-entry",
                                                 {{"name", getLevelName(duplicate->level)}}));
  }

  static void validate(Machine& machine) {
    std::ranges::sort(machine.sizeCurve, {}, &SizeSample::bytes);
    std::ranges::sort(machine.caches, {}, &Cache::level);
    if (const auto duplicate = std::ranges::adjacent_find(machine.caches, {}, &Cache::level);
        duplicate != machine.caches.end())
      throw JsonError("caches", translateMessage("hardware.duplicate-entry",
                                                 {{"name", getLevelName(duplicate->level)}}));
    for (const LinkRate& link : machine.links) {
      if (link.name.empty()) throw JsonError("links", translateMessage("hardware.unnamed-entry"));
      if (std::ranges::count(machine.links, link.name, &LinkRate::name) > 1)
        throw JsonError("links", translateMessage("hardware.duplicate-entry",
                                                  {{"name", std::format("{:.60}", link.name)}}));
    }
    if (machine.kind == MachineKind::Fpga && !machine.clockGhz)
      throw JsonError("clock_ghz", translateMessage("hardware.fpga-clock-missing"));
  }
};

void checkMachineFileFormat(const Json& json, const std::string& file) {
  const Json* format = findJsonMember(json, "format");
  if (format && format->is_number_integer() && *format > machineFormatVersion)
    throw InputError(Diagnostic{
        .message = translateMessage("hardware.newer-format", {{"format", format->dump()},
                                                              {"supported", machineFormatVersion}}),
        .hint = translateMessage("hardware.newer-format-hint"),
        .file = file});
  if (!json.contains("compute") && !json.contains("bandwidth"))
    throw InputError(Diagnostic{.message = translateMessage("hardware.not-machine-file"),
                                .hint = translateMessage("hardware.not-machine-file-hint"),
                                .file = file});
}

std::string formatJsonMember(const std::string& key, const Json& value) {
  if (!value.is_array() || value.empty())
    return std::format("  \"{}\": {}", key, serializeJson(value, -1));
  std::vector<std::string> lines;
  for (const Json& entry : value) lines.push_back(serializeJson(entry, -1));
  return std::format("  \"{}\": [\n    {}\n  ]", key, join(lines, ",\n    "));
}

} // namespace

Machine machineFromJson(const Json& json, const std::string& file) {
  checkMachineFileFormat(json, file);
  Machine machine{.name = std::filesystem::path(file).stem().string()};
  MachineSchema schema;
  try {
    decodeJson(json, machine, schema);
  } catch (const JsonError& error) {
    throw InputError(
        Diagnostic{.message = translateMessage("hardware.invalid-field",
                                               {{"problem", error.diagnostic().message}}),
                   .hint = error.diagnostic().hint,
                   .file = file});
  }
  return machine;
}

Machine loadMachine(const std::filesystem::path& path) {
  const std::string file = path.string();
  Machine machine = machineFromJson(parseJson(readFile(path, maxMachineFileBytes), file), file);
  if (!hasRates(machine))
    throw InputError(Diagnostic{.message = translateMessage("hardware.no-rates"),
                                .hint = translateMessage("hardware.no-rates-hint"),
                                .file = file});
  return machine;
}

Json machineToJson(const Machine& machine) {
  MachineSchema schema;
  Json json = encodeJson(machine, schema);
  json["format"] = machineFormatVersion;
  return json;
}

std::string serializeMachine(const Machine& machine) {
  Json json = machineToJson(machine);
  std::vector<std::string> members;
  for (const char* key : {"format", "id", "name", "kind", "source", "caution", "cores", "clock_ghz",
                          "caches", "compute", "bandwidth", "links"}) {
    if (json.contains(key)) members.push_back(formatJsonMember(key, json[key]));
    json.erase(key);
  }
  for (const auto& item : json.items())
    members.push_back(formatJsonMember(item.key(), item.value()));
  return std::format("{{\n{}\n}}\n", join(members, ",\n"));
}

} // namespace rafter::inline machine
