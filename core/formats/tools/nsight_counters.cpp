#include "core/formats/tools/nsight_counters.h"

#include "core/base/message.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace rafter::inline formats::nsight {
namespace {

constexpr double negligibleFlopFraction = 0.01;
// An uncoalesced load takes 8 times its L1 bytes from L2. Far beyond that, the data went to shared
// memory by asynchronous copies, which the L1 counters miss.
constexpr double maxL2ToL1Ratio = 32;

std::optional<double> findMetric(const ProfiledLaunch& launch, std::string_view name) {
  const auto found = launch.metrics.find(name);
  return found == launch.metrics.end() ? std::nullopt : std::optional(found->second);
}

// The same counter is offered for whole multiprocessors and for their quarters.
std::optional<double> findProcessorMetric(const ProfiledLaunch& launch, const std::string& name) {
  const auto smValue = findMetric(launch, "sm__" + name);
  return smValue ? smValue : findMetric(launch, "smsp__" + name);
}

double computeLaunchSeconds(const ProfiledLaunch& launch) {
  const auto cycles = findProcessorMetric(launch, "cycles_elapsed.avg");
  const auto clock = findProcessorMetric(launch, "cycles_elapsed.avg.per_second");
  const auto seconds =
      cycles && clock ? *cycles / *clock : findMetric(launch, "gpu__time_duration.sum");
  if (!seconds || !std::isnormal(*seconds)) throw InputError(translateMessage("nsight.no-time"));
  return *seconds;
}

// A counter's sum over the launch, from that sum or from its rate.
std::optional<double> findTotal(const ProfiledLaunch& launch, const std::string& counter) {
  if (const auto total = findMetric(launch, counter + ".sum")) return total;
  if (const auto rate = findMetric(launch, counter + ".sum.per_second"))
    return *rate * computeLaunchSeconds(launch);
  const auto perCycle = findMetric(launch, counter + ".sum.per_cycle_elapsed");
  const auto clock = findProcessorMetric(launch, "cycles_elapsed.avg.per_second");
  return perCycle && clock ? std::optional(*perCycle * *clock * computeLaunchSeconds(launch))
                           : std::nullopt;
}

std::optional<double> findFirstTotal(const ProfiledLaunch& launch,
                                     std::initializer_list<std::string> counters) {
  for (const std::string& counter : counters)
    if (const auto total = findTotal(launch, counter)) return total;
  return std::nullopt;
}

// Returns the formats for which only some of the add, mul and fma counters are present.
std::vector<Precision> addVectorFlops(LaunchCounts& counts, const ProfiledLaunch& launch) {
  std::vector<Precision> incomplete;
  for (const auto& [letter, precision] :
       {std::pair{'d', Precision::Fp64}, {'f', Precision::Fp32}, {'h', Precision::Fp16}}) {
    int presentCount = 0;
    for (const std::string_view operation : {"add", "mul", "fma", "add2", "mul2", "fma2"}) {
      const std::string opcode = std::format("{}{}", letter, operation);
      const std::string counter = std::format("sass_thread_inst_executed_op_{}_pred_on", opcode);
      const auto total = findFirstTotal(launch, {"sm__" + counter, "smsp__" + counter});
      if (!total) continue;
      counts.flops[precision] += *total * getInstructionFlops(opcode);
      presentCount += operation.ends_with('2') ? 0 : 1; // only some GPUs have packed FP32
    }
    if (presentCount == 1 || presentCount == 2) incomplete.push_back(precision);
  }
  return incomplete;
}

// sm__ops_path_tensor[_op_OPCODE]_src_SOURCE[_dst_DESTINATION][_sparsity_SPARSITY]. A counter that
// omits a part includes every value of it.
struct MatrixCounter {
  std::string_view opcode, source, destination, sparsity;
  double total = 0;

  bool includes(const MatrixCounter& other) const {
    const auto covers = [](std::string_view a, std::string_view b) { return a.empty() || a == b; };
    return this != &other && opcode == other.opcode && source == other.source &&
           covers(destination, other.destination) && covers(sparsity, other.sparsity);
  }
};

std::vector<MatrixCounter> listMatrixCounters(const ProfiledLaunch& launch) {
  std::map<std::string_view, MatrixCounter> byName;
  for (const std::string_view metric : std::views::keys(launch.metrics)) {
    if (!metric.starts_with(matrixCounterPrefix)) continue;
    const std::string_view name = metric.substr(0, metric.find('.'));
    std::string_view rest = name;
    const auto takeLastPart = [&](std::string_view separator) {
      const std::size_t start = std::min(rest.find(separator), rest.size());
      const std::string_view part = rest.substr(std::min(start + separator.size(), rest.size()));
      rest = rest.substr(0, start);
      return part;
    };
    MatrixCounter counter;
    counter.sparsity = takeLastPart("_sparsity_");
    counter.destination = takeLastPart("_dst_");
    counter.source = takeLastPart("_src_");
    counter.opcode = takeLastPart("_op_");
    const auto total = findTotal(launch, std::string(name));
    counter.total = total.value_or(0);
    if (total && !counter.source.empty()) byName[name] = counter;
  }
  return std::views::values(byName) | std::ranges::to<std::vector>();
}

// Turing's only format in fp16_bf16_tf32 is FP16, and the three in fp4_fp6_fp8 have one rate.
Precision findSourcePrecision(std::string_view source) {
  for (const Precision precision : {Precision::Fp64, Precision::Fp16, Precision::Bf16,
                                    Precision::Tf32, Precision::Fp8, Precision::Int8})
    if (source.contains(getEnumName(precision).id)) return precision;
  return Precision::Other;
}

// A profile counts the same operations for each opcode and for all opcodes together.
void addMatrixFlops(LaunchCounts& counts, const ProfiledLaunch& launch) {
  const std::vector<MatrixCounter> counters = listMatrixCounters(launch);
  std::map<std::string_view, std::array<double, 2>> sumsBySource;
  for (const MatrixCounter& counter : counters) {
    counts.usesSparsity |= counter.sparsity == "on" && counter.total > 0;
    if (std::ranges::none_of(counters, [&](const auto& other) { return other.includes(counter); }))
      sumsBySource[counter.source][counter.opcode.empty() ? 0 : 1] += counter.total;
  }
  double total = 0;
  for (const auto& [source, sums] : sumsBySource) {
    counts.flops[{findSourcePrecision(source), ComputeUnit::Matrix}] += std::ranges::max(sums);
    total += std::ranges::max(sums);
  }
  counts.hasUncountedMatrixWork =
      total == 0 && findFirstTotal(launch, {"sm__inst_executed_pipe_tensor",
                                            "smsp__inst_executed_pipe_tensor"}) > 0.0;
}

PerLevel<std::optional<double>> countBytes(const ProfiledLaunch& launch) {
  PerLevel<std::optional<double>> bytes;
  bytes[MemoryLevel::L2] = findFirstTotal(
      launch, {"lts__t_bytes", "derived__lts__lts2xbar_bytes", "l1tex__m_xbar2l1tex_read_bytes"});
  bytes[MemoryLevel::L1] =
      findFirstTotal(launch, {"l1tex__t_bytes", "derived__l1tex__lsu_writeback_bytes_mem_lg",
                              "derived__l1tex__lsu_writeback_bytes_mem_lgds",
                              "derived__l1tex__lsu_writeback_bytes"});
  if (bytes[MemoryLevel::L1] < bytes[MemoryLevel::L2].value_or(0) / maxL2ToL1Ratio)
    bytes[MemoryLevel::L1].reset();
  const auto read = findTotal(launch, "dram__bytes_read");
  const auto written = findTotal(launch, "dram__bytes_write");
  bytes[MemoryLevel::Dram] = read && written ? *read + *written : findTotal(launch, "dram__bytes");
  return bytes;
}

} // namespace

double sumFlops(const LaunchCounts& counts) {
  return std::ranges::fold_left(std::views::values(counts.flops), 0.0, std::plus{});
}

LaunchCounts countLaunch(const ProfiledLaunch& launch) {
  if (launch.failed) throw InputError(translateMessage("nsight.failed-launch"));
  LaunchCounts counts{.seconds = computeLaunchSeconds(launch), .bytes = countBytes(launch)};
  const std::vector<Precision> incomplete = addVectorFlops(counts, launch);
  addMatrixFlops(counts, launch);
  if (counts.flops.empty() && !counts.hasUncountedMatrixWork)
    throw InputError(translateMessage("nsight.no-instruction-counts"));
  for (const Precision precision : incomplete)
    if (counts.flops[precision] > negligibleFlopFraction * sumFlops(counts))
      throw InputError(translateMessage("nsight.incomplete-counts",
                                        {{"precision", getPrecisionName(precision)}}));
  if (std::ranges::none_of(counts.bytes.values, [](auto bytes) { return bytes > 0.0; }))
    throw InputError(translateMessage("nsight.no-bytes"));
  return counts;
}

} // namespace rafter::inline formats::nsight
