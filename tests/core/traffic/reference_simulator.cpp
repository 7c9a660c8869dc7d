#include "tests/core/traffic/reference_simulator.h"

#include "core/kernel/traversal.h"
#include "core/symbolic/evaluate.h"
#include "core/traffic/plan/addresses.h"

#include <algorithm>
#include <map>

namespace rafter::test {
namespace {

struct TraceAccess {
  std::int64_t address;
  bool store;
};
using TraceTimeSlice = std::vector<TraceAccess>;

class ReferenceCaches {
public:
  ReferenceCaches(const Machine& machine, bool writeAllocate)
      : transfers(machine.caches.size()), caches_(machine.caches), writeAllocate_(writeAllocate),
        sets_(caches_.size()) {}

  void access(int thread, const TraceAccess& access) {
    accessLevel(0, thread, access.address, access.store ? Store : Load);
  }

  void flush() {
    for (std::size_t level = 0; level < caches_.size(); ++level)
      for (const auto& [setKey, lines] : sets_[level])
        for (const CachedLine& line : lines)
          if (line.dirty)
            forwardToNextLevel(level, setKey.first * caches_[level].sharedByCores, line.number,
                               WriteBack);
  }

  std::vector<Transfers> transfers;

private:
  enum AccessKind : std::uint8_t { Load, Store, Allocate, WriteBack };
  struct CachedLine {
    std::int64_t number;
    bool dirty;
  };

  void accessLevel(std::size_t level, int thread, std::int64_t address, AccessKind kind) {
    const Cache& cache = caches_[level];
    const auto lines = static_cast<std::int64_t>(cache.bytes) / cache.lineBytes;
    const std::int64_t ways = cache.ways.value_or(lines);
    CachedLine line{address / cache.lineBytes, kind == Store || kind == WriteBack};
    std::vector<CachedLine>& set =
        sets_[level][{thread / cache.sharedByCores, line.number % (lines / ways)}];
    const std::size_t filled = set.size();
    std::size_t way = 0;
    while (way < filled && set[way].number != line.number) ++way;
    if (way < filled) {
      line.dirty |= set[way].dirty;
      set.erase(set.begin() + static_cast<std::ptrdiff_t>(way));
    } else if (!line.dirty || (kind == Store && writeAllocate_)) {
      forwardToNextLevel(level, thread, line.number, kind == Store ? Allocate : kind);
    }
    set.insert(set.begin(), line);
    if (std::ssize(set) <= ways) return;
    if (set.back().dirty) forwardToNextLevel(level, thread, set.back().number, WriteBack);
    set.pop_back();
  }

  void forwardToNextLevel(std::size_t level, int thread, std::int64_t line, AccessKind kind) {
    const int bytes = caches_[level].lineBytes;
    Transfers& sum = transfers[level];
    (kind == Load ? sum.read : kind == Allocate ? sum.writeAllocated : sum.written) += bytes;
    for (int part = 0; level + 1 < caches_.size() && part < bytes;
         part += caches_[level + 1].lineBytes)
      accessLevel(level + 1, thread, line * bytes + part, kind);
  }

  std::vector<Cache> caches_;
  bool writeAllocate_;
  std::vector<std::map<std::pair<int, std::int64_t>, std::vector<CachedLine>>> sets_;
};

struct ReferenceTrace {
  std::vector<traffic::PlanArray> arrays;
  std::vector<std::int64_t> inductionValues;
  std::vector<TraceTimeSlice> timeSlices;

  void run(const Loop& loop, std::int64_t from, std::int64_t to) {
    if (!containsLoop(loop.body)) timeSlices.emplace_back();
    for (std::int64_t iteration = from; iteration < to; ++iteration) {
      inductionValues[loop.id] = iteration;
      run(loop.body);
    }
  }

  void run(const Block& block) {
    for (const Node& node : block) {
      if (const auto* loop = std::get_if<Loop>(&node))
        run(*loop, 0, evaluateExpr(loop->tripCount, {}, inductionValues));
      if (const auto* branch = std::get_if<Branch>(&node))
        run(evaluateExpr(branch->condition, {}, inductionValues) != 0 ? branch->thenBlock
                                                                      : branch->elseBlock);
      const auto* operation = std::get_if<Operation>(&node);
      if (operation == nullptr || !operation->access) continue;
      const traffic::PlanArray& array = arrays[operation->access->array];
      const std::int64_t element =
          evaluateExpr(operation->access->subscripts.at(0), {}, inductionValues);
      timeSlices.back().push_back(
          {array.origin + element * array.elementBytes, operation->kind == Operation::Kind::Store});
    }
  }
};

} // namespace

std::vector<Transfers> runReferenceSimulator(const LoopNest& nest, const Machine& machine,
                                             const TrafficOptions& options) {
  const int maxLineBytes = std::ranges::max(machine.caches, {}, &Cache::lineBytes).lineBytes;
  const auto& outer = std::get<Loop>(*std::ranges::find_if(
      nest.body, [](const Node& node) { return std::holds_alternative<Loop>(node); }));
  const std::int64_t tripCount = evaluateExpr(outer.tripCount, {});
  std::vector<ReferenceTrace> traces;
  std::int64_t first = 0;
  for (int thread = 0; thread < options.threads; ++thread) {
    const std::int64_t count =
        tripCount / options.threads + (thread < tripCount % options.threads ? 1 : 0);
    traces.push_back(
        {traffic::layOutArrays(nest, {}, maxLineBytes), std::vector<std::int64_t>(nest.loopCount)});
    traces.back().run(outer, first, first + count);
    first += count;
  }

  ReferenceCaches caches(machine, options.writeAllocate);
  for (int call = options.cold ? 1 : 0; call < 2; ++call) {
    caches.transfers.assign(machine.caches.size(), {});
    for (std::size_t timeSlice = 0; timeSlice < traces.front().timeSlices.size(); ++timeSlice)
      for (int thread = 0; thread < options.threads; ++thread)
        if (timeSlice < traces[thread].timeSlices.size())
          for (const TraceAccess& access : traces[thread].timeSlices[timeSlice])
            caches.access(thread, access);
  }
  if (options.cold) caches.flush();
  return caches.transfers;
}

} // namespace rafter::test
