#include "core/frontend/execute/launch_inference.h"

#include "core/frontend/nest/dead_code_elimination.h"
#include "core/kernel/lexer.h"

#include <algorithm>

namespace rafter::frontend {
namespace {

bool holdsAny(const Expr& expr, const std::vector<Expr>& symbols) {
  return containsSymbolIf(expr,
                          [&](const Expr& leaf) { return std::ranges::contains(symbols, leaf); });
}

void forEachGlobalAccess(const LoopNest& nest, const Block& body, Operation::Kind kind,
                         const std::function<void(const Access&, const IterationDomain&)>& visit) {
  forEachOperation(body, [&](const Operation& operation, const IterationDomain& lvalue) {
    if (operation.kind == kind &&
        nest.arrays[operation.access->array].space == AddressSpace::Global)
      visit(*operation.access, lvalue);
  });
}

Expr replaceSubexpression(const Expr& expr, const Expr& from, const Expr& to) {
  if (expr == from) return to;
  if (expr.operands.empty()) return expr;
  std::vector<Expr> operands;
  operands.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands)
    operands.push_back(replaceSubexpression(operand, from, to));
  return makeExpr(expr.kind, std::move(operands));
}

// The coefficient of `counter`, if it is positive and depends on sizes alone.
std::optional<Expr> findStride(const Expr& expr, const Expr& inductionVariable) {
  const auto line = toLinearForm(expr, inductionVariable);
  if (!line || line->slope == makeConstant(0) || !dependsOnlyOnSizes(line->slope) ||
      !isProvablyNonNegative(line->slope))
    return std::nullopt;
  return line->slope;
}

// Null unless `divisor` is a product of factors of `dividend`.
std::optional<Expr> divideByProduct(const Expr& dividend, const Expr& divisor) {
  if (dividend == divisor) return makeConstant(1);
  const Expr* size = findSubexpression(divisor, [](const Expr& x) { return x.kind == Op::Size; });
  if (size == nullptr) return divideExactly(dividend, divisor.value);
  const Expr one = makeConstant(1);
  const Expr* factor = findSubexpression(dividend, [&](const Expr& x) { return x == *size; });
  if (factor == nullptr) return std::nullopt;
  const Expr left = substitute(dividend, *size, one), right = substitute(divisor, *size, one);
  if (right * *size != divisor) return std::nullopt;
  if (left * *size == dividend) return divideByProduct(left, right);
  return left * *size * *size == dividend ? divideByProduct(left * *size, right) : std::nullopt;
}

// How many values of `counter` can make `margin` positive.
std::optional<Expr> findGuardExtent(const Expr& margin, const LaunchSymbols& symbols,
                                    const Expr& inductionVariable) {
  if (containsKind(margin, Op::Data) || holdsAny(margin, symbols.globalSizes)) return std::nullopt;
  // min(a, b) - c is positive only where a - c and b - c are.
  if (const Expr* minimum = findSubexpression(margin, [&](const Expr& x) {
        return x.kind == Op::Min && containsSymbol(x, inductionVariable);
      })) {
    for (const Expr& operand : minimum->operands)
      if (const Expr rest = margin - *minimum; !containsKind(rest, Op::Min))
        if (auto extent = findGuardExtent(rest + operand, symbols, inductionVariable))
          return extent;
    return std::nullopt;
  }
  // c - a / b is positive where c * b - a is.
  if (const Expr* quotient = findSubexpression(margin, [&](const Expr& x) {
        return (x.kind == Op::Divide || x.kind == Op::FloorDivide) &&
               containsSymbol(x, inductionVariable);
      })) {
    const Expr rest = margin + *quotient;
    const Expr &dividend = quotient->operands[0], &divisor = quotient->operands[1];
    if (containsSymbol(rest, inductionVariable) || !dependsOnlyOnSizes(divisor) ||
        !isProvablyNonNegative(*quotient))
      return std::nullopt;
    return findGuardExtent(rest * divisor - dividend, symbols, inductionVariable);
  }
  const auto stride = findStride(makeConstant(0) - margin, inductionVariable);
  if (!stride) return std::nullopt;
  const Expr base = margin + *stride * inductionVariable;
  const Expr largestBase = substitute(base, [](const Expr& leaf) {
    return leaf.kind == Op::InductionVariable ? std::optional(makeConstant(0)) : std::nullopt;
  });
  if (holdsAny(base, symbols.gridCounters) || !isProvablyNonNegative(largestBase - base))
    return std::nullopt;
  return makeCeilingDivide(largestBase, *stride);
}

// `expr` with `row` in the position of local / width, and that width. Null without such a quotient.
std::optional<std::pair<Expr, Expr>> replaceTileRow(const Expr& expr, const Expr& local,
                                                    const Expr& row) {
  const Expr* quotient = findSubexpression(expr, [&](const Expr& x) {
    return (x.kind == Op::Divide || x.kind == Op::FloorDivide) && x.operands[0] == local &&
           dependsOnlyOnSizes(x.operands[1]);
  });
  if (quotient == nullptr) return std::nullopt;
  return std::pair(replaceSubexpression(expr, *quotient, row), quotient->operands[1]);
}

// A parameter such as M or imageH that only the host needs, to compute the launch.
std::optional<Expr> findUnusedRowCount(const LoopNest& nest, Block body) {
  for (int i = 0; i < std::ssize(nest.sizes); ++i) {
    const std::string& name = nest.sizes[i].name;
    if (nest.sizes[i].origin != Size::Origin::Parameter ||
        !(isInWordList(name, "M m h") || name.ends_with('H') || name.ends_with("eight") ||
          name.ends_with("ows")))
      continue;
    Expr size = makeSymbol(Op::Size, i);
    bool isUsed = false;
    transformExprs(body, [&](const Expr& expr) { isUsed |= containsSymbol(expr, size); });
    if (!isUsed) return size;
  }
  return std::nullopt;
}

class StrideReader {
public:
  StrideReader(const IrBuilder& builder, const LaunchSymbols& symbols,
               const Expr& inductionVariable)
      : builder_(builder), symbols_(symbols), counter_(inductionVariable) {}

  void readAccesses(const Block& body, Operation::Kind kind) {
    std::map<std::pair<int, std::size_t>, Expr> firstSubscripts;
    forEachGlobalAccess(
        builder_.nest, body, kind, [&](const Access& access, const IterationDomain& lvalue) {
          const bool isStore = kind == Operation::Kind::Store;
          for (std::size_t d = 0; d < access.subscripts.size(); ++d) {
            const Expr& subscript = access.subscripts[d];
            const auto stride = findStride(subscript, counter_);
            if (!stride || containsKind(subscript, Op::Data)) continue;
            readSubscript(subscript, *stride, lvalue, isStore);
            if (!isStore) continue;
            if (const auto& extent = builder_.nest.arrays[access.array].extents[d])
              addPitch(*extent, *stride);
            // In a[i] = ...; a[i + 256] = ..., the first store ends where the second begins.
            const Expr offset =
                subscript - firstSubscripts.try_emplace({access.array, d}, subscript).first->second;
            if (isLocal() && dependsOnlyOnSizes(offset) && isProvablyNonNegative(offset))
              addPitch(offset, *stride);
          }
        });
  }

  // That of the smallest pitch. For a local index, a constant pitch is below a size parameter.
  std::optional<Expr> getSmallestExtent() const {
    const auto isSmaller = [this](const Candidate& first, const Candidate& second) {
      const Expr &a = first.pitch, &b = second.pitch;
      if (divideByProduct(b, a)) return true;
      if (divideByProduct(a, b)) return false;
      const auto left = builder_.evaluateWithSourceSizes(first.extent),
                 right = builder_.evaluateWithSourceSizes(second.extent);
      return isLocal() && left && (!right || *left < *right);
    };
    if (candidates_.empty()) return std::nullopt;
    const Candidate* smallest = candidates_.data();
    for (const Candidate& candidate : candidates_)
      if (isSmaller(candidate, *smallest)) smallest = &candidate;
    return smallest->extent;
  }

  // The rows of a matrix: as many as a parameter says, or as its row length if that is the kernel's
  // only size parameter.
  std::optional<Expr> getRowExtent(const Block& body) const {
    if (!rowStride_) return std::nullopt;
    std::optional<Expr> side;
    for (int i = 0; i < std::ssize(builder_.nest.sizes); ++i) {
      const Size& size = builder_.nest.sizes[i];
      const Expr candidate = makeSymbol(Op::Size, i);
      const bool isRowLength = size.origin != Size::Origin::Launch && rowLengths_.contains(i);
      if (isRowLength && (!side || size.origin == Size::Origin::Parameter)) side = candidate;
    }
    const auto rowCount = isLocal() ? std::nullopt : findUnusedRowCount(builder_.nest, body);
    for (int i = 0; side && !rowCount && i < std::ssize(builder_.nest.sizes); ++i)
      if (builder_.nest.sizes[i].origin == Size::Origin::Parameter && i != side->value)
        return std::nullopt;
    const auto rowsPerStep = side ? divideByProduct(*rowStride_, *side) : std::nullopt;
    if (!rowsPerStep || containsSymbol(*rowsPerStep, *side)) return std::nullopt;
    Expr extent = makeCeilingDivide(rowCount.value_or(*side), *rowsPerStep);
    // A stride of a whole square is that of the planes of a volume, whose number is unknown.
    if (rowsPerStep->kind == Op::Size && !isLocal() &&
        builder_.evaluateWithSourceSizes(extent) == 1)
      return std::nullopt;
    return extent;
  }

private:
  struct Candidate {
    Expr pitch; // a stride above that of `counter_`
    Expr extent;
  };

  bool isLocal() const { return std::ranges::contains(symbols_.localCounters, counter_); }

  void addPitch(const Expr& pitch, const Expr& stride) {
    if (holdsAny(pitch, symbols_.globalSizes) || pitch == makeConstant(0) ||
        divideByProduct(stride, pitch))
      return;
    if (const auto extent = divideByProduct(pitch, stride))
      candidates_.push_back({pitch, *extent});
    else if (!isLocal() && isTiledRow(pitch, stride))
      candidates_.push_back({pitch, makeCeilingDivide(pitch, stride)});
  }

  // Whether `pitch` is a row length, and `stride` a tile that need not divide it.
  bool isTiledRow(const Expr& pitch, const Expr& stride) const {
    if (pitch.kind != Op::Size) { // a plane of nx * ny elements, and a tile of nx * rows
      const Expr* shared = findSubexpression(
          pitch, [&](const Expr& x) { return x.kind == Op::Size && containsSymbol(stride, x); });
      const auto rows = shared != nullptr ? divideByProduct(pitch, *shared) : std::nullopt;
      const auto tileRows = rows ? divideByProduct(stride, *shared) : std::nullopt;
      return tileRows && isTiledRow(*rows, *tileRows);
    }
    if (containsSymbol(stride, pitch)) return false;
    const auto length = builder_.evaluateWithSourceSizes(pitch),
               tile = builder_.evaluateWithSourceSizes(stride);
    const Size::Origin origin = builder_.nest.sizes[pitch.value].origin;
    return tile && origin != Size::Origin::Launch &&
           (origin == Size::Origin::Parameter || length > tile);
  }

  void readSubscript(const Expr& subscript, const Expr& stride, const IterationDomain& lvalue,
                     bool isStore) {
    for (const auto* counters : {&symbols_.gridCounters, &symbols_.localCounters})
      for (const Expr& other : *counters) {
        const auto pitch = other == counter_ ? std::nullopt : findStride(subscript, other);
        if (!pitch) continue;
        addPitch(*pitch, stride);
        if (isStore && *pitch == makeConstant(1)) addRowStride(stride);
      }
    const Expr row = makeSymbol(Op::InductionVariable, INT32_MAX);
    for (const Expr& local : symbols_.localCounters)
      if (const auto byRow = replaceTileRow(subscript, local, row); byRow && !isLocal())
        if (const auto pitch = findStride(byRow->first, row); pitch && isStore) {
          addPitch(*pitch, stride);
          if (divideByProduct(stride, *pitch)) addRowStride(stride);
        }
    // Loads may overlap, as in a convolution, so only a loop over a square matrix counts there.
    for (const Loop* loop : lvalue.loops) {
      const auto pitch = findStride(subscript, makeSymbol(Op::InductionVariable, loop->id));
      if (pitch && (isStore || *pitch == loop->tripCount)) addPitch(*pitch, stride);
      if (isStore && pitch == makeConstant(1)) addRowStride(stride);
    }
  }

  void addRowStride(const Expr& stride) {
    rowStride_ = stride;
    for (int i = 0; i < std::ssize(builder_.nest.sizes); ++i)
      if (containsSymbol(stride, makeSymbol(Op::Size, i))) rowLengths_.insert(i);
  }

  const IrBuilder& builder_;
  const LaunchSymbols& symbols_;
  const Expr& counter_;
  std::vector<Candidate> candidates_;
  std::optional<Expr> rowStride_; // of `counter_`, in a store whose columns another index selects
  std::set<int> rowLengths_;      // the sizes in it
};

} // namespace

std::vector<Expr> collectGuards(const IterationDomain& lvalue) {
  std::vector<Expr> guards;
  for (const Expr& condition : lvalue.conditions) {
    const bool isNegated = condition.kind == Op::Not;
    for (Expr& part :
         splitConjuncts(isNegated ? negateCondition(condition.operands[0]) : condition))
      guards.push_back(std::move(part));
  }
  return guards;
}

Expr getGuardMargin(const Expr& guard) {
  if (guard.kind != Op::Less && guard.kind != Op::LessEqual) return makeSymbol(Op::Data, 0);
  return guard.operands[1] - guard.operands[0] + makeConstant(guard.kind == Op::LessEqual ? 1 : 0);
}

std::optional<Expr> inferExtentFromGuards(const LoopNest& nest, const Block& body,
                                          const LaunchSymbols& symbols,
                                          const Expr& inductionVariable, Operation::Kind kind) {
  std::vector<Expr> extents;
  bool hasUnguardedAccess = false;
  forEachGlobalAccess(nest, body, kind, [&](const Access& access, const IterationDomain& lvalue) {
    const auto usesIndex = [&](const Expr& subscript) {
      return containsSymbol(subscript, inductionVariable);
    };
    if (kind == Operation::Kind::Load && std::ranges::none_of(access.subscripts, usesIndex)) return;
    std::vector<Expr> margins;
    for (const Expr& guard : collectGuards(lvalue)) margins.push_back(getGuardMargin(guard));
    for (const Loop* loop : lvalue.loops) margins.push_back(loop->tripCount);
    std::optional<Expr> smallest;
    for (const Expr& margin : margins)
      if (const auto extent = findGuardExtent(margin, symbols, inductionVariable))
        smallest = makeExpr(Op::Min, {smallest.value_or(*extent), *extent});
    hasUnguardedAccess |= !smallest;
    if (smallest && !std::ranges::contains(extents, *smallest)) extents.push_back(*smallest);
  });
  if (hasUnguardedAccess) return std::nullopt;
  return std::ranges::fold_left_first(
      extents, [](const Expr& a, const Expr& b) { return makeExpr(Op::Max, {a, b}); });
}

std::optional<Expr> inferExtentFromSubscripts(const IrBuilder& builder, const Block& body,
                                              const LaunchSymbols& symbols,
                                              const Expr& inductionVariable) {
  StrideReader reader(builder, symbols, inductionVariable);
  for (const Operation::Kind kind : {Operation::Kind::Store, Operation::Kind::Load}) {
    reader.readAccesses(body, kind);
    if (auto extent = reader.getSmallestExtent()) return extent;
  }
  return reader.getRowExtent(body);
}

std::optional<Expr> inferFlatTileSize(const IrBuilder& builder, Block& body,
                                      const LaunchSymbols& symbols, const Expr& local) {
  std::optional<Expr> tileSize;
  const Expr row = makeSymbol(Op::InductionVariable, INT32_MAX);
  transformExprs(body, [&](const Expr& expr) {
    const auto replaced = replaceTileRow(expr, local, row);
    if (!replaced) return;
    const auto& [byRow, width] = *replaced;
    const auto rowStride = findStride(byRow, row);
    for (const Expr& group : symbols.gridCounters)
      if (const auto groupStride = findStride(byRow, group); rowStride && groupStride)
        if (const auto rowCount = divideByProduct(*groupStride, *rowStride)) {
          const Expr size = *rowCount * width;
          // A larger tile is one that each thread covers in several steps.
          if (!tileSize || builder.evaluateWithSourceSizes(*tileSize - size) > 0) tileSize = size;
        }
  });
  return tileSize;
}

} // namespace rafter::frontend
