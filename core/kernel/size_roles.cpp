#include "core/kernel/size_roles.h"

#include "core/kernel/product_block.h"
#include "core/symbolic/simplify.h"

#include <algorithm>
#include <iterator>

namespace rafter::inline kernel {
namespace {

// Collects the induction variables that are summed unscaled: i and j in (i + j) * n + 4 * k.
void collectSummedInductionVariables(const Expr& expr, std::set<std::int64_t>& sum,
                                     std::vector<std::set<std::int64_t>>& sums) {
  if (expr.kind == Expr::Kind::InductionVariable) sum.insert(expr.value);
  const bool isAdditive = expr.kind == Expr::Kind::Add || expr.kind == Expr::Kind::Subtract;
  for (const Expr& operand : expr.operands) {
    std::set<std::int64_t> operandSum;
    collectSummedInductionVariables(operand, isAdditive ? sum : operandSum, sums);
    if (operandSum.size() > 1) sums.push_back(std::move(operandSum));
  }
}

struct BoundTerms {
  std::set<std::int64_t> divisors;
  std::set<std::int64_t> added;
  std::set<std::int64_t> subtracted;
  bool hasVaryingDivisor = false;

  void visit(const Expr& expr, bool positive, bool divisor) {
    using enum Expr::Kind;
    if (expr.kind == Size) (divisor ? divisors : positive ? added : subtracted).insert(expr.value);
    hasVaryingDivisor |= divisor && expr.kind == InductionVariable;
    const bool isDivision =
        expr.kind == Divide || expr.kind == FloorDivide || expr.kind == Remainder;
    for (std::size_t i = expr.kind == Select ? 1 : 0; i < expr.operands.size(); ++i)
      visit(expr.operands[i], positive != (expr.kind == Subtract && i == 1),
            divisor || (isDivision && i == 1));
  }
};

} // namespace

SizeRoles::SizeRoles(const LoopNest& nest) : nest_(nest) {
  for (const Array& array : nest.arrays)
    for (const std::optional<Expr>& extent : array.extents)
      if (extent) {
        collectSymbolIds(*extent, Expr::Kind::Size, lengths_);
        findConstraints(*extent);
      }
  forEachNode(nest.body, [this](const Node& node, const IterationDomain& domain) {
    if (const auto* loop = std::get_if<Loop>(&node)) {
      analyzeBound(loop->tripCount);
    } else if (const auto* branch = std::get_if<Branch>(&node)) {
      analyzeSubscript(branch->condition);
      findConstraints(branch->condition);
      if (containsKind(branch->condition, Expr::Kind::InductionVariable))
        collectSymbolIds(branch->condition, Expr::Kind::Size, clipped_);
    } else if (const std::optional<Access>& access = std::get<Operation>(node).access) {
      for (const Expr& subscript : access->subscripts) {
        analyzeSubscript(subscript);
        findConstraints(subscript);
        findWindow(subscript, domain);
        if (std::get<Operation>(node).kind == Operation::Kind::Store) findPitch(subscript, domain);
      }
    }
  });
  std::erase_if(exactDivisions_, [&](const Division& division) {
    return clipped_.contains(static_cast<std::int64_t>(division.dividend)) ||
           (division.divisor.kind == Expr::Kind::Size &&
            isDefaultProductBlock(nest.sizes[static_cast<std::size_t>(division.divisor.value)]));
  });
}

void SizeRoles::findConstraints(const Expr& expr) {
  using enum Expr::Kind;
  for (const Expr& operand : expr.operands) findConstraints(operand);
  const auto isInvariant = [](const Expr& x) {
    return !containsKind(x, InductionVariable) && !containsKind(x, Data);
  };
  if (expr.kind == Log2) collectSymbolIds(expr, Size, powersOfTwo_);
  if (expr.kind == Min && !isInvariant(expr)) collectSymbolIds(expr, Size, clipped_);
  if (expr.kind == BitAnd)
    for (const Expr& mask : expr.operands)
      if (isInvariant(mask) && mask.kind != Size) collectSymbolIds(mask, Size, powersOfTwo_);
  if ((expr.kind == ShiftLeft || expr.kind == ShiftRight) && isInvariant(expr.operands[1]))
    collectSymbolIds(expr.operands[1], Size,
                     expr.kind == ShiftLeft && expr.operands[0].kind == Constant ? exponents_
                                                                                 : shifts_);
  if ((expr.kind != Divide && expr.kind != FloorDivide) || !isInvariant(expr)) return;
  const Expr& divisor = expr.operands[1];
  collectSymbolIds(divisor, Size, divisors_);
  if (!divisor.operands.empty()) return;
  if (divisor.kind == Size && expr.operands[0].kind == Size)
    dividendsByDivisor_.emplace(divisor.value, expr.operands[0].value);
  SizeIdSet dividends;
  collectSymbolIds(expr.operands[0], Size, dividends);
  if (divisor.kind == Size) dividends.erase(divisor.value); // (n + block - 1) / block
  if (dividends.size() == 1)
    exactDivisions_.push_back({static_cast<std::size_t>(*dividends.begin()), divisor});
}

void SizeRoles::analyzeBound(const Expr& tripCount) {
  collectSymbolIds(tripCount, Expr::Kind::Size, lengths_);
  BoundTerms terms;
  terms.visit(tripCount, true, false);
  findConstraints(tripCount);
  // In n / (n >> stage), as in a decimation-in-frequency FFT, n is the length and not a block size.
  SizeIdSet sizes;
  collectSymbolIds(tripCount, Expr::Kind::Size, sizes);
  if (!terms.hasVaryingDivisor || sizes.size() > 1) blocks_.merge(terms.divisors);
  tripCounts_.insert(terms.added.begin(), terms.added.end());
  if (containsKind(tripCount, Expr::Kind::InductionVariable)) return;
  for (const std::int64_t size : terms.subtracted)
    if (!terms.added.contains(size)) margins_.insert(size);
}

void SizeRoles::analyzeSubscript(const Expr& subscript) {
  using enum Expr::Kind;
  for (const Expr& operand : subscript.operands) analyzeSubscript(operand);
  const Expr::Kind kind = subscript.kind;
  if (subscript.operands.size() != 2 || kind == Add || kind == Subtract || kind == And ||
      kind == Or)
    return;
  const auto isVarying = [&](std::size_t i) {
    return containsKind(subscript.operands[i], InductionVariable) ||
           containsKind(subscript.operands[i], Data);
  };
  for (const std::size_t side : {0U, 1U})
    if (isVarying(1 - side) || (kind >= Less && isVarying(side)))
      collectSymbolIds(subscript.operands[side], Size, lengths_);
  multipliesInductionVariables_ =
      multipliesInductionVariables_ || (kind == Multiply && isVarying(0) && isVarying(1));
}

// With a pitch of 1, all rows of a stored matrix would overlap.
void SizeRoles::findPitch(const Expr& subscript, const IterationDomain& domain) {
  SizeIdSet scales;
  bool hasUnitStride = false;
  for (const Loop* loop : domain.loops)
    if (const auto line =
            toLinearForm(subscript, makeSymbol(Expr::Kind::InductionVariable, loop->id))) {
      hasUnitStride |= line->slope == makeConstant(1);
      if (line->slope.kind == Expr::Kind::Size) scales.insert(line->slope.value);
    }
  if (hasUnitStride) pitches_.merge(scales);
}

// Of two summed induction variables, the inner one is a sliding window over the outer one.
void SizeRoles::findWindow(const Expr& subscript, const IterationDomain& domain) {
  std::vector<SizeIdSet> sums;
  SizeIdSet topLevelSum;
  collectSummedInductionVariables(subscript, topLevelSum, sums);
  sums.push_back(std::move(topLevelSum));
  for (const SizeIdSet& sum : sums) {
    SizeIdSet outerSizes;
    std::optional<Expr> outerStride;
    for (const Loop* loop : domain.loops) {
      if (!sum.contains(loop->id) || containsKind(loop->tripCount, Expr::Kind::InductionVariable))
        continue;
      BoundTerms terms;
      terms.visit(loop->tripCount, true, false);
      // In j * (last - first + 1) + i, j is summed with i only by the normal form.
      const auto line =
          toLinearForm(subscript, makeSymbol(Expr::Kind::InductionVariable, loop->id));
      const auto stride = line ? std::optional(line->slope) : std::nullopt;
      const bool isRowOfOuter = stride && outerStride && stride->kind == Expr::Kind::Constant &&
                                outerStride->kind != Expr::Kind::Constant;
      if (outerSizes.empty() || isRowOfOuter) {
        outerSizes = std::move(terms.added);
        outerStride = stride;
      } else
        std::ranges::set_difference(terms.added, outerSizes,
                                    std::inserter(windows_, windows_.end()));
    }
  }
}

std::optional<std::int64_t> SizeRoles::getSmallDefault(std::size_t size) const {
  const auto own = getOwnSmallDefault(size);
  const auto dividend = dividendsByDivisor_.find(static_cast<std::int64_t>(size));
  if (own || dividend == dividendsByDivisor_.end()) return own;
  // A large divisor of a small size would make the quotient 0.
  return getOwnSmallDefault(static_cast<std::size_t>(dividend->second));
}

std::optional<std::int64_t> SizeRoles::getOwnSmallDefault(std::size_t size) const {
  const std::string& name = nest_.sizes[size].name;
  const auto id = static_cast<std::int64_t>(size);
  if ((name == "stride" && !pitches_.contains(id)) || name == "inc" || name == "incx" ||
      name == "incy" || !lengths_.contains(id))
    return 1;
  if (exponents_.contains(id)) return std::nullopt;
  if (shifts_.contains(id)) return 1;
  // The step of a grid-stride loop is a launch that fills a GPU.
  if (blocks_.contains(id) && name.starts_with("global_size"))
    return name == "global_size" ? 512 * 512 : 512;
  if (blocks_.contains(id) || (divisors_.contains(id) && !tripCounts_.contains(id))) return 32;
  if (windows_.contains(id) && name != "n" && name != "N") return 3;
  return margins_.contains(id) || name == "radius" ? std::optional(2) : std::nullopt;
}

} // namespace rafter::inline kernel
