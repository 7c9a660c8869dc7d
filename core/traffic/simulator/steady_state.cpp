#include "core/traffic/simulator/steady_state.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace rafter::traffic {
namespace {

constexpr std::int64_t maxRemainderPeriod = 8;

// Returns the period in `loop` of the calls in `quasiAffine`, or 0 if they have none. Only a
// remainder of an expression that cannot be negative, as in u[(t + 1) % 2], is known to be
// periodic.
std::int64_t findCallPeriod(const QuasiAffineExpr& quasiAffine, int loop) {
  std::int64_t period = 1;
  for (const QuasiAffineExpr::NonlinearTerm& call : quasiAffine.calls) {
    const QuasiAffineExpr& dividend = call.operands.front();
    const QuasiAffineExpr& divisor = call.operands.back();
    const bool isRemainder =
        (call.kind == Expr::Kind::Remainder ||
         (call.kind == Expr::Kind::BitAnd && divisor.constant == 1)) &&
        divisor.isConstant() && divisor.constant > 0 && divisor.constant <= maxRemainderPeriod &&
        dividend.calls.empty() && dividend.constant >= 0 &&
        std::ranges::all_of(dividend.terms, [](const QuasiAffineExpr::AffineTerm& term) {
          return term.coefficient > 0;
        });
    if (isRemainder && dividend.dependsOn(loop)) {
      period = std::lcm(period, call.kind == Expr::Kind::BitAnd ? 2 : divisor.constant);
      continue;
    }
    for (const QuasiAffineExpr& operand : call.operands)
      period =
          operand.getCoefficient(loop) != 0 ? 0 : std::lcm(period, findCallPeriod(operand, loop));
  }
  return period;
}

} // namespace

SteadyStateRunner::SteadyStateRunner(const AccessPlan& plan, const ThreadPartition& partition,
                                     const std::vector<CacheGeometry>& caches,
                                     const SetShard& shard, CacheHierarchy& hierarchy,
                                     LineEventEmitter& events, TraceGenerator& generator)
    : partition_(partition), hierarchy_(hierarchy), events_(events), generator_(generator),
      shifts_(plan.loops.size()) {
  for (const CacheGeometry& cache : caches)
    comparisonWork_ +=
        static_cast<double>(cache.sets * cache.ways) * partition.threads() / cache.sharingThreads;
  const std::int64_t unitBytes =
      shard.period() * std::ranges::max(caches, {}, &CacheGeometry::lineBytes).lineBytes;
  for (const PlanLoop* loop : plan.loops) {
    const std::int64_t stride =
        plan.references[loop->firstReference]->address.getCoefficient(loop->id);
    std::int64_t period = unitBytes / std::gcd(unitBytes, stride);
    const auto addCondition = [&](const QuasiAffineExpr& quasiAffine, std::int64_t coefficient) {
      period = quasiAffine.getCoefficient(loop->id) != coefficient
                   ? 0
                   : std::lcm(period, findCallPeriod(quasiAffine, loop->id));
    };
    for (int i = loop->firstReference; i < loop->endReference && period > 0; ++i) {
      const MemoryReference& reference = *plan.references[i];
      addCondition(reference.address, stride);
      addCondition(reference.guard, 0);
      for (const PlanLoop* inner : std::span(reference.loops).subspan(loop->depth + 1)) {
        addCondition(inner->tripCount, 0);
        addCondition(inner->guard, 0);
      }
    }
    if (const PlanLoop* parallel = partition.getEnclosingParallelLoop(*loop)) {
      if (loop->isInnermost) period = std::lcm(period, iterationsPerTimeSlice);
      // The threads would leave the loop at different iterations.
      if (loop->tripCount.dependsOn(parallel->id)) period = 0;
    }
    shifts_[loop->index] = {period, stride * period / shard.period() * shard.getResidueCount()};
  }
}

bool SteadyStateRunner::tryRun(const LoopSegment& segment) {
  const PlanLoop& loop = *segment.loop;
  const auto [period, shiftBytes] = shifts_[loop.index];
  // Some threads lack the last iteration of a parallel loop.
  const std::int64_t end = segment.to - (loop.parallel ? 1 : 0);
  if (period == 0 || end - segment.from < 3 * period ||
      (loop.isInnermost &&
       static_cast<double>(end - segment.from) * partition_.threads() < comparisonWork_))
    return false;
  std::int64_t iteration = segment.from;
  const auto runPeriods = [&](std::int64_t count) {
    generator_.runIterations({&loop, iteration, iteration + count * period});
    iteration += count * period;
  };
  const double startWork = events_.workDone();
  runPeriods(1);
  const double periodWork = std::max(1.0, events_.workDone() - startWork);
  // Comparisons become rarer, so that they take a small part of the time if none succeeds.
  for (double nextComparison = 2 * comparisonWork_;; nextComparison *= 1.6) {
    const std::int64_t remainingCount = (end - iteration) / period;
    const double waitCount =
        std::max(0.0, (nextComparison + startWork - events_.workDone()) / periodWork);
    if (static_cast<double>(remainingCount) < waitCount + 2 + 3 * comparisonWork_ / periodWork)
      break;
    runPeriods(static_cast<std::int64_t>(waitCount));
    events_.flush();
    const CacheHierarchy::Snapshot before = hierarchy_.takeSnapshot();
    runPeriods(1);
    events_.flush();
    const std::int64_t skipCount = (end - iteration) / period;
    if (!hierarchy_.tryRepeatPeriod(before, shiftBytes, skipCount)) {
      nextComparison = std::max(nextComparison, (events_.workDone() - startWork) / 2);
      continue;
    }
    iteration += skipCount * period;
    events_.countSkippedWork(periodWork * static_cast<double>(skipCount));
    break;
  }
  generator_.runIterations({&loop, iteration, segment.to});
  return true;
}

} // namespace rafter::traffic
