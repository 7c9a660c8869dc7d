#include "core/assembly/hot_loop.h"
#include "core/base/ascii.h"

#include <algorithm>
#include <ranges>

namespace rafter::inline assembly {
namespace {

constexpr std::size_t maxListedInstructions = 400;
constexpr std::size_t maxListedLines = 200;
constexpr std::size_t maxListedRemarks = 4;
constexpr std::size_t maxListedTextBytes = 400;

std::string truncateText(std::string_view text) {
  if (text.size() <= maxListedTextBytes) return std::string(text);
  std::size_t size = maxListedTextBytes;
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80U) --size; // UTF-8
  return std::string(text.substr(0, size)).append("…");
}

// The vector function ABI names exp on four lanes _ZGVdN4v_exp. Returns 0 for any other name.
int getVectorFunctionLanes(std::string_view name) {
  return name.starts_with("_ZGV") && name.size() > 6 ? parseLeadingInteger(name.substr(6)) : 0;
}

int getVectorFunctionBits(std::string_view name) {
  if (getVectorFunctionLanes(name) == 0) return 0;
  return name[4] == 'e' ? 512 : name[4] == 'c' || name[4] == 'd' ? 256 : 128;
}

bool isMathFunction(std::string_view name) {
  if (getVectorFunctionLanes(name) > 0) return true;
  while (name.starts_with('_')) name.remove_prefix(1);
  if (name.starts_with('c') && !startsWithAny(name, {"cos", "cbrt"})) name.remove_prefix(1);
  return startsWithAny(name, {"exp", "log", "pow", "sin", "cos", "tan", "asin", "acos", "atan",
                              "sqrt", "cbrt", "hypot", "erf", "tgamma", "lgamma", "fmod"});
}

// Calls of the OpenMP runtime and the like do none of the kernel's work.
bool isRuntimeFunction(std::string_view name) {
  return startsWithAny(name, {"GOMP_", "omp_", "__kmpc_", "__tls_get_addr", "rafter_"});
}

bool isMemoryFunction(std::string_view name) {
  return startsWithAny(name, {"memcpy", "memmove", "memset", "rep "});
}

double countBlockInstructions(const CodeEvidence& evidence, const std::vector<double>& counts,
                              const CodeRegion& region) {
  double count = 0;
  for (const int block : region.blocks)
    count += counts[block] * evidence.listing.blocks[block].size;
  return count;
}

struct VectorShape {
  int bits = 0;
  int lanes = 1;
};

// The widest vectors that do the region's arithmetic, or that move its data if it has no flops.
VectorShape findVectorShape(const AssemblyListing& listing, const CodeRegion& region) {
  VectorShape arithmetic, other;
  bool hasFlops = false;
  for (const int index : listRegionInstructions(listing, region)) {
    const Instruction& instruction = listing.instructions[index];
    hasFlops |= instruction.flops > 0;
    VectorShape shape{instruction.vectorBits, instruction.lanes};
    const int callLanes = getVectorFunctionLanes(instruction.target);
    if (callLanes > 0) shape = {getVectorFunctionBits(instruction.target), callLanes};
    VectorShape& widest = instruction.flops > 0 || callLanes > 0 ? arithmetic : other;
    if (shape.bits > 0 && std::pair(shape.bits, shape.lanes) > std::pair(widest.bits, widest.lanes))
      widest = shape;
  }
  return hasFlops || arithmetic.bits > 0 ? arithmetic : other;
}

void addInstructions(HotLoop& loop, const CodeEvidence& evidence, const CodeRegion& region) {
  const AssemblyListing& listing = evidence.listing;
  std::map<InstructionClass, double> mix;
  for (const int blockIndex : region.blocks) {
    const BasicBlock& block = listing.blocks[blockIndex];
    const double executions = evidence.profile.blockCounts[blockIndex] / region.iterations;
    for (int index = block.first; index < block.first + block.size; ++index) {
      const Instruction& instruction = listing.instructions[index];
      mix[instruction.kind] += executions;
      loop.flops += executions * instruction.flops;
      if (instruction.vectorBits > 0) loop.vectorFlops += executions * instruction.flops;
      if (instruction.loadedBytes > 0) loop.loads += executions;
      if (instruction.storedBytes > 0) loop.stores += executions;
      ++loop.instructionCount;
      if (loop.instructions.size() == maxListedInstructions) continue;
      const std::vector<int> lines = getKernelLines(listing, evidence.inlinedLines, index);
      const bool hasLabel =
          index == block.first && !block.labels.empty() && block.labels.back().starts_with(".L");
      loop.instructions.push_back({.label = hasLabel ? block.labels.back() : "",
                                   .text = truncateText(instruction.text),
                                   .line = lines.empty() ? 0 : lines.front(),
                                   .kind = instruction.kind,
                                   .executions = executions});
    }
  }
  for (const auto& [kind, count] : mix) loop.mix.push_back({kind, count});
}

// The lines of the source loop, and any others that its instructions come from.
void addSourceLines(HotLoop& loop, const SourceLoopIndex& source, const Loop* sourceLoop) {
  std::set<int> numbers;
  for (const ListedInstruction& instruction : loop.instructions)
    if (instruction.line > 0 && numbers.size() < maxListedLines) numbers.insert(instruction.line);
  if (sourceLoop != nullptr)
    for (int number = source.getFirstLine(*sourceLoop);
         number <= std::max(sourceLoop->range.line, sourceLoop->range.endLine) &&
         numbers.size() < maxListedLines;
         ++number)
      numbers.insert(number);
  for (const int number : numbers)
    if (const std::string_view text = source.getLine(number); !trimBlanks(text).empty())
      loop.source.push_back({number, truncateText(text.substr(0, text.find('\r')))});
}

// A remark on a header's line does not say which call it is about, so it counts only if the loop
// has an instruction from that line.
void addRemarks(HotLoop& loop, const CodeEvidence& evidence, const CodeRegion& region,
                const SourceLoopIndex& source, const Loop* sourceLoop) {
  const AssemblyListing& listing = evidence.listing;
  const auto getFileName = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  std::set<std::pair<std::string_view, int>> locations;
  for (const int index : listRegionInstructions(listing, region)) {
    const Instruction& instruction = listing.instructions[index];
    if (const auto file = listing.files.find(instruction.file); file != listing.files.end())
      locations.emplace(getFileName(file->second), instruction.line);
  }
  std::vector<const LoopRemarks*> matches;
  for (const LoopRemarks& remarks : evidence.remarks) {
    const bool isMatch =
        isKernelSourcePath(remarks.file) && sourceLoop != nullptr
            ? remarks.line >= source.getFirstLine(*sourceLoop) &&
                  remarks.line <= std::max(sourceLoop->range.line, sourceLoop->range.endLine)
            : locations.contains({getFileName(remarks.file), remarks.line});
    if (isMatch) matches.push_back(&remarks);
  }
  // After an interchange, or vectorization of an outer loop, the remark is on that loop's line.
  for (const LoopRemarks& remarks : evidence.remarks)
    if (matches.empty() && isKernelSourcePath(remarks.file) &&
        locations.contains({getFileName(remarks.file), remarks.line}))
      matches.push_back(&remarks);
  // Versions and copies of a loop have remarks of their own. Those that fit the code are shown.
  const bool isVector = loop.vectorBits > 0;
  if (isVector || std::ranges::contains(matches, false, &LoopRemarks::isVectorized))
    std::erase_if(matches,
                  [&](const LoopRemarks* match) { return match->isVectorized != isVector; });
  // Their reasons differ only in the numbers of the compiler's temporaries.
  std::set<std::string> reasons;
  for (const LoopRemarks* match : matches) {
    loop.isReportedVectorized |= match->isVectorized;
    for (const LoopRemarks::Remark& remark : match->remarks) {
      std::string reason = remark.text;
      std::erase_if(reason, isAsciiDigit);
      if (loop.remarks.size() < (isVector ? 1 : maxListedRemarks) &&
          reasons.insert(std::move(reason)).second)
        loop.remarks.push_back(
            {isKernelSourcePath(remark.file) ? remark.line : 0, truncateText(remark.text)});
    }
  }
}

HotLoop describeHotLoop(const CodeEvidence& evidence, const SourceLoopIndex& source, int index) {
  const CodeRegion& region = evidence.profile.regions[index];
  const SourceLoopMatch match =
      source.findSourceLoop(evidence.listing, evidence.profile, evidence.inlinedLines, region);
  const VectorShape shape = findVectorShape(evidence.listing, region);
  HotLoop loop{.function = truncateText(evidence.listing.blocks[region.blocks.front()].function),
               .isLoop = region.isLoop && region.iterations > 1,
               .iterations = region.iterations,
               .entries = region.entries,
               .instructionFraction = region.ownInstructions / evidence.profile.instructionCount,
               .sourceLine = match.loop != nullptr ? match.loop->range.line : 0,
               .sourceIterations = match.iterations,
               .vectorBits = shape.bits,
               .lanes = shape.lanes};
  addInstructions(loop, evidence, region);
  addSourceLines(loop, source, match.loop);
  addRemarks(loop, evidence, region, source, match.loop);
  for (std::size_t trace = 0; evidence.schedule && trace < evidence.traces.size(); ++trace) {
    if (evidence.traces[trace].regions.front() != index ||
        evidence.traces[trace].statements.empty())
      continue;
    const TraceCost& cost = evidence.schedule->costs[trace];
    loop.cycles = cost.cyclesPerInstruction * region.ownInstructions / region.iterations;
    loop.limit = cost.limit;
  }
  return loop;
}

// Calls `visit` with the name and the count of each call of a library in `block`.
void forEachLibraryCall(const AssemblyListing& listing, const std::vector<double>& counts,
                        int block, const auto& visit) {
  for (const Instruction& instruction : listing.getInstructions(block)) {
    if (!listing.callsLibrary(instruction) || isRuntimeFunction(instruction.target)) continue;
    const bool isConditional =
        instruction.transfer == ControlTransfer::ConditionalJump && block + 1 < std::ssize(counts);
    if (const double count = counts[block] - (isConditional ? counts[block + 1] : 0); count > 0)
      visit(instruction.target, count);
  }
}

const CodeRegion& getHottestRegion(const CodeEvidence& evidence, const ScheduleTrace& trace) {
  const std::vector<CodeRegion>& regions = evidence.profile.regions;
  return regions[std::ranges::max(trace.regions, {},
                                  [&](int index) { return regions[index].ownInstructions; })];
}

} // namespace

std::vector<int> selectLocatedInstructions(const CodeEvidence& evidence) {
  std::set<int> instructions;
  const auto addRegion = [&](const CodeRegion& region, std::size_t maxCount) {
    instructions.insert_range(listRegionInstructions(evidence.listing, region) |
                              std::views::take(maxCount));
  };
  if (const int hot = findHotRegion(evidence.profile); hot >= 0)
    addRegion(evidence.profile.regions[hot], maxListedInstructions);
  for (const ScheduleTrace& trace : evidence.traces)
    if (!trace.statements.empty()) addRegion(getHottestRegion(evidence, trace), 100);
  return {instructions.begin(), instructions.end()};
}

CompiledCode describeCompiledCode(const CodeEvidence& evidence, const SourceLoopIndex& source) {
  const ExecutionProfile& profile = evidence.profile;
  CompiledCode code{.instructionCount = profile.instructionCount};
  std::map<std::string, double> calls;
  for (int block = 0; block < std::ssize(profile.blockCounts); ++block)
    forEachLibraryCall(evidence.listing, profile.blockCounts, block,
                       [&](const std::string& name, double count) { calls[name] += count; });
  for (const auto& [name, count] : calls) code.libraryCalls.push_back({truncateText(name), count});
  std::ranges::stable_sort(code.libraryCalls, std::ranges::greater{}, &LibraryCallCount::count);
  code.libraryCalls.resize(std::min<std::size_t>(code.libraryCalls.size(), 8));

  // Code that runs once and calls a library is only the caller of the real loop.
  constexpr double maxCallerInstructions = 100;
  const int hot = findHotRegion(profile);
  if (hot >= 0 && !profile.regions[hot].blocks.empty() &&
      (profile.regions[hot].iterations > 1 || calls.empty() ||
       profile.regions[hot].ownInstructions > maxCallerInstructions))
    code.hotLoop = describeHotLoop(evidence, source, hot);
  if (evidence.schedule) {
    code.processorModel = evidence.schedule->processorModel;
    code.cycles = 0;
    for (const CompiledLoopCost& cost : computeCompiledLoopCosts(evidence, source))
      *code.cycles += cost.cycles;
  }
  return code;
}

std::vector<CompiledLoopCost> computeCompiledLoopCosts(const CodeEvidence& evidence,
                                                       const SourceLoopIndex& source) {
  std::vector<CompiledLoopCost> costs;
  const std::vector<double>& counts = evidence.profile.busiestThreadCounts;
  for (std::size_t index = 0; evidence.schedule && index < evidence.traces.size(); ++index) {
    const ScheduleTrace& trace = evidence.traces[index];
    if (trace.isRepeated) continue;
    const TraceCost& traceCost = evidence.schedule->costs[index];
    const CodeRegion& hottest = getHottestRegion(evidence, trace);
    CompiledLoopCost cost{.vectorBytes = findVectorShape(evidence.listing, hottest).bits / 8,
                          .limit = traceCost.limit};
    if (const Loop* loop = trace.statements.empty()
                               ? nullptr
                               : source
                                     .findSourceLoop(evidence.listing, evidence.profile,
                                                     evidence.inlinedLines, hottest)
                                     .loop)
      cost.loopId = loop->id;
    for (const int regionIndex : trace.regions) {
      const CodeRegion& region = evidence.profile.regions[regionIndex];
      cost.cycles +=
          traceCost.cyclesPerInstruction * countBlockInstructions(evidence, counts, region);
      for (const int block : region.blocks)
        forEachLibraryCall(evidence.listing, counts, block,
                           [&](const std::string& name, double count) {
                             if (isMathFunction(name)) cost.mathCalls += count;
                           });
    }
    costs.push_back(cost);
  }
  return costs;
}

std::optional<bool> isHotLoopVectorized(const CompiledCode& code) {
  if (!code.hotLoop) return std::nullopt;
  if (code.hotLoop->vectorBits > 0) return true;
  const bool callsMemoryFunction =
      std::ranges::any_of(code.libraryCalls, [&](const LibraryCallCount& call) {
        return isMemoryFunction(call.function) && call.count >= code.hotLoop->iterations;
      });
  return callsMemoryFunction ? std::nullopt : std::optional(false);
}

} // namespace rafter::inline assembly
