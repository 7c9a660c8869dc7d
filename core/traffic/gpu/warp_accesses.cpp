#include "core/traffic/gpu/warp_accesses.h"

#include "core/kernel/data_conditions.h"
#include "core/kernel/memory_accesses.h"
#include "core/kernel/sizes.h"
#include "core/traffic/gpu/warp_sampler.h"
#include "core/traffic/plan/addresses.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace rafter::traffic {
namespace {

constexpr int maxInstructionBytes = 16;
constexpr std::int64_t maxOverlappedIterations = 8; // of an unrolled loop
constexpr double integerAtomicCycles = 2.2;
constexpr double floatAtomicCycles = 3.5;
constexpr std::int64_t totalSampleCount = 32'768;
constexpr std::int64_t minSamplesPerAccess = 64;
constexpr std::int64_t maxSamplesPerAccess = 2048;

struct AccessSite {
  const Operation* operation = nullptr;
  ThreadAccess access;
  std::uint64_t executionCount = 0; // over all threads
};

// Returns the innermost loop that one thread runs around an access, or null.
const Loop* findThreadLoop(const IterationDomain& domain) {
  for (std::size_t depth = domain.loops.size(); depth-- > 0;) {
    const Loop* loop = domain.loops[depth];
    if (!loop->gridIndex || loop->gridIndex->role == GridIndex::Role::Stride) return loop;
  }
  return nullptr;
}

// True if `loop` has an access of `kind` that may overlap `array`, for all the compiler knows.
bool hasAliasingAccess(const LoopNest& nest, const Loop& loop, Operation::Kind kind, int array,
                       bool includesSameArray) {
  const Array& own = nest.arrays[static_cast<std::size_t>(array)];
  bool isFound = false;
  forEachOperation(loop.body, [&](const Operation& operation, const IterationDomain&) {
    if (operation.kind != kind) return;
    const Array& other = nest.arrays[static_cast<std::size_t>(operation.access->array)];
    isFound |= &other == &own ? includesSameArray
                              : own.mayAlias && other.mayAlias && own.space == other.space;
  });
  return isFound;
}

// The fields of a float4 are one instruction. Returns false if `site` extends none of `sites`.
bool mergeAdjacentField(std::vector<AccessSite>& sites, const AccessSite& site, int elementBytes) {
  if (elementBytes > maxInstructionBytes ||
      !std::has_single_bit(static_cast<unsigned>(elementBytes)))
    return false;
  const Access& field = *site.operation->access;
  const auto previous = std::ranges::find_if(sites, [&](const AccessSite& earlier) {
    const Access& first = *earlier.operation->access;
    return first.offset + earlier.access.bytes == field.offset && first.array == field.array &&
           earlier.operation->kind == site.operation->kind &&
           earlier.executionCount == site.executionCount && first.subscripts == field.subscripts &&
           earlier.access.domain.loops == site.access.domain.loops;
  });
  if (previous != sites.end()) previous->access.bytes += field.bytes;
  return previous != sites.end();
}

std::vector<AccessSite> collectAccessSites(const LoopNest& nest, const SizeValues& sizes,
                                           IndirectPattern pattern) {
  const ExecutionCounts executions = countExecutions(nest, sizes);
  const std::vector<std::uint64_t> accessCounts = countMemoryAccesses(nest, sizes, executions);
  const std::vector<PlanArray> arrays = layOutArrays(nest, sizes, gpuLineBytes);
  AddressBuilder addresses(nest, sizes, arrays, pattern);
  std::vector<AccessSite> sites;
  forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain& domain) {
    const auto id = static_cast<std::size_t>(operation.id);
    if (!operation.access || executions.operations[id] == 0) return;
    const auto arrayIndex = static_cast<std::size_t>(operation.access->array);
    const Array& array = nest.arrays[arrayIndex];
    AccessSite site{&operation,
                    {.offset = addresses.buildReference(operation, {domain.loops}).address +
                               QuasiAffineExpr{-arrays[arrayIndex].origin},
                     .bytes = std::max(1, operation.access->bytes),
                     .domain = domain},
                    accessCounts[id]};
    // In c[i] += a[k] * b[k], the store stays in the loop unless the pointers are `restrict`.
    const Loop* loop = findThreadLoop(domain);
    if (operation.kind == Operation::Kind::Store && loop != nullptr &&
        hasAliasingAccess(nest, *loop, Operation::Kind::Load, operation.access->array, false))
      site.executionCount = executions.operations[id];
    if (site.executionCount == 0 || array.space == AddressSpace::Private) return;
    for (Expr& condition : site.access.domain.conditions)
      condition = resolveDataConditions(condition, true);
    if (!mergeAdjacentField(sites, site, array.elementBytes)) sites.push_back(std::move(site));
  });
  for (AccessSite& site : sites)
    site.access.instructionBytes =
        std::gcd(std::gcd(site.access.bytes, site.operation->access->offset), maxInstructionBytes);
  return sites;
}

// The compiler unrolls an innermost loop, and issues the loads of several iterations together
// unless a store lies between them.
int countOverlappedIterations(const AccessSite& site, const Loop& loop, const LoopNest& nest,
                              const SizeValues& sizes) {
  if (containsLoop(loop.body) || site.operation->isVolatile ||
      hasAliasingAccess(nest, loop, Operation::Kind::Store, site.operation->access->array, true))
    return 1;
  const auto tripCount = computeValueRange(loop.tripCount, {site.access.domain.loops}, sizes);
  return static_cast<int>(
      std::clamp<std::int64_t>(tripCount ? tripCount->high : 1, 1, maxOverlappedIterations));
}

// The compiler unrolls a loop of fixed length, and loads four adjacent, aligned words of shared
// memory with one instruction.
bool isMergedSharedLoad(const AccessSite& site, const LoopNest& nest, const SizeValues& sizes) {
  const QuasiAffineExpr& offset = site.access.offset;
  if (site.operation->kind != Operation::Kind::Load || site.operation->isVolatile ||
      site.access.bytes != sharedBankBytes || offset.constant % maxInstructionBytes != 0)
    return false;
  const auto isUnaligned = [](const auto& term) {
    return term.coefficient % maxInstructionBytes != 0;
  };
  if (std::ranges::count_if(offset.terms, isUnaligned) != 1 ||
      std::ranges::any_of(offset.calls, isUnaligned))
    return false;
  return std::ranges::any_of(site.access.domain.loops, [&](const Loop* loop) {
    const QuasiAffineExpr tripCount = symbolic::toQuasiAffine(loop->tripCount, sizes);
    return !loop->isWorkItemLoop && !loop->gridIndex && !loop->hasBarrier &&
           offset.getCoefficient(loop->id) == sharedBankBytes && tripCount.isConstant() &&
           tripCount.constant % (maxInstructionBytes / sharedBankBytes) == 0 &&
           !hasAliasingAccess(nest, *loop, Operation::Kind::Store, site.operation->access->array,
                              true);
  });
}

// L2 updates one sector of a line at a time, and the updates are taken to be spread evenly over the
// array. Lanes with one address are serialized, unless they add integers, which a warp sums first.
double estimateAtomicCycles(const WarpAccess& access, const Array& array,
                            std::uint64_t arrayBytes) {
  const RequestCost& total = access.total;
  const double lanesPerAddress =
      total.activeLanes * access.example.bytesPerLane / total.distinctBytes;
  const double cyclesPerSector = array.scalar == ScalarType::Integer
                                     ? integerAtomicCycles
                                     : floatAtomicCycles * lanesPerAddress;
  return total.sectors * cyclesPerSector /
         std::max(1.0, std::ceil(static_cast<double>(arrayBytes) / gpuLineBytes));
}

} // namespace

std::vector<WarpAccess> analyzeWarpAccesses(const LoopNest& nest, const SizeValues& sizes,
                                            const GpuLaunch& launch, IndirectPattern pattern,
                                            const TaskContext& context) {
  const std::vector<AccessSite> sites = collectAccessSites(nest, sizes, pattern);
  const std::int64_t sampleCount =
      std::clamp(totalSampleCount / std::max<std::int64_t>(1, std::ssize(sites)),
                 minSamplesPerAccess, maxSamplesPerAccess);
  const std::vector<ArrayShape> shapes = computeArrayShapes(nest, sizes);
  std::vector<WarpAccess> accesses;
  accesses.reserve(sites.size());
  for (const AccessSite& site : sites) {
    context.throwIfCancelled();
    WarpSample sample = sampleWarps(site.access, nest, sizes, launch, sampleCount);
    if (sample.cost.requests == 0) { // so few threads execute it that each is taken to be alone
      sample.example.offsets[0] = 0;
      sample.cost = computeRequestCost(sample.example);
    }
    const Operation& operation = *site.operation;
    const Array& array = nest.arrays[static_cast<std::size_t>(operation.access->array)];
    const Loop* loop = findThreadLoop(site.access.domain);
    WarpAccess access{.text = operation.text.empty() ? array.name : operation.text,
                      .range = operation.range,
                      .array = operation.access->array,
                      .isStore = operation.kind == Operation::Kind::Store,
                      .isShared = array.space == AddressSpace::Local,
                      .isIndirect = std::ranges::any_of(operation.access->subscripts,
                                                        [](const Expr& subscript) {
                                                          return containsKind(subscript,
                                                                              Expr::Kind::Data);
                                                        }),
                      .loopId = loop != nullptr ? loop->id : -1,
                      .overlappedIterations =
                          loop != nullptr ? countOverlappedIterations(site, *loop, nest, sizes) : 1,
                      .activeWarpsPerBlock = sample.activeWarpsPerBlock,
                      .example = sample.example};
    const int instructionCount = site.access.bytes / site.access.instructionBytes;
    access.total.add(sample.cost, static_cast<double>(site.executionCount) * instructionCount /
                                      sample.cost.activeLanes);
    access.isMergedLoad = access.isShared && isMergedSharedLoad(site, nest, sizes);
    if (operation.isAtomic && !access.isShared)
      access.atomicCycles =
          estimateAtomicCycles(access, array, shapes[static_cast<std::size_t>(access.array)].bytes);
    accesses.push_back(std::move(access));
  }
  return accesses;
}

} // namespace rafter::traffic
