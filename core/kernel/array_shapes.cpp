#include "core/kernel/error_location.h"
#include "core/kernel/execution_counts.h"
#include "core/kernel/ranges.h"
#include "core/kernel/sizes.h"
#include "core/symbolic/evaluate.h"

#include <algorithm>

namespace rafter::inline kernel {
namespace {

// An index read from data is taken to reach as far as the outermost loop that indexes an array:
// x[column[k]] in a loop over n rows has n elements. Where no loop indexes one, as in pointer
// chasing, it reaches as far as the innermost loop whose trip count is not a literal.
std::int64_t estimateIndirectExtent(const IterationDomain& domain,
                                    const std::vector<bool>& isUsedInSubscript,
                                    const SizeValues& sizes) {
  IterationDomain outerDomain;
  std::int64_t subscriptRanges = 1;
  for (const Loop* loop : domain.loops) {
    const std::int64_t tripCount = std::max<std::int64_t>(
        1, computeValueRange(loop->tripCount, outerDomain, sizes).value_or(ValueRange{}).high);
    if (isUsedInSubscript[static_cast<std::size_t>(loop->id)]) return tripCount;
    subscriptRanges = loop->tripCount.kind == Expr::Kind::Constant
                          ? std::max(subscriptRanges, tripCount)
                          : tripCount;
    outerDomain.loops.push_back(loop);
  }
  return subscriptRanges;
}

// `data % n` and `data & mask` take any value that their right operand allows. Returns the
// subscript with each of them at its highest value, or at 0.
Expr replaceBoundedData(Expr subscript, bool isHighest) {
  using enum Expr::Kind;
  if ((subscript.kind == Remainder || subscript.kind == BitAnd) &&
      containsKind(subscript.operands[0], Data) && !containsKind(subscript.operands[1], Data))
    return isHighest
               ? Expr{Subtract,
                      0,
                      {subscript.operands[1], makeConstant(subscript.kind == Remainder ? 1 : 0)}}
               : makeConstant(0);
  for (Expr& operand : subscript.operands)
    operand = replaceBoundedData(std::move(operand), isHighest);
  return subscript;
}

std::vector<bool> findLoopsUsedInSubscripts(const LoopNest& nest) {
  std::vector<bool> isUsedInSubscript(static_cast<std::size_t>(nest.loopCount));
  forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain& domain) {
    if (!operation.access) return;
    for (const Expr& subscript : operation.access->subscripts)
      for (const Loop* loop : domain.loops)
        if (usesInductionVariable(subscript, loop->id))
          isUsedInSubscript[static_cast<std::size_t>(loop->id)] = true;
  });
  return isUsedInSubscript;
}

// An index loaded as one or two bytes has at most 2^8 or 2^16 values.
std::int64_t
countIndirectIndexValues(const Expr& subscript,
                         const std::map<std::int64_t, std::int64_t>& narrowValueCounts) {
  if (subscript.kind == Expr::Kind::Data)
    return narrowValueCounts.contains(subscript.value) ? narrowValueCounts.at(subscript.value)
                                                       : INT64_MAX;
  std::int64_t maxValueCount = 0;
  for (const Expr& operand : subscript.operands)
    maxValueCount = std::max(maxValueCount, countIndirectIndexValues(operand, narrowValueCounts));
  return maxValueCount;
}

// An initializer, memset and memcpy index all the declared elements with the last subscript.
bool isFlatAccessWithinExtents(const Array& array, const Access& access,
                               const IterationDomain& domain, const SizeValues& sizes) {
  if (domain.loops.empty() ||
      !std::ranges::all_of(array.extents, [](const auto& extent) { return extent.has_value(); }))
    return false;
  if (domain.loops.back()->isInitializer) return true;
  if (domain.loops.back()->algorithm != "copy" || array.extents.size() < 2 ||
      containsKind(access.subscripts.back(), Expr::Kind::Data))
    return false;
  double elementCount = 1;
  for (std::size_t dimension = 0; dimension < array.extents.size(); ++dimension) {
    if (dimension + 1 < array.extents.size() && access.subscripts[dimension] != makeConstant(0))
      return false;
    elementCount *= static_cast<double>(evaluateExpr(*array.extents[dimension], sizes));
  }
  const std::optional<ValueRange> range =
      computeValueRange(access.subscripts.back(), domain, sizes);
  return range && range->low >= 0 && static_cast<double>(range->high) < elementCount;
}

using SubscriptRanges = std::vector<std::optional<ValueRange>>; // one for each extent

ArrayShape computeArrayShape(const Array& array, const SubscriptRanges& subscriptRanges,
                             const SizeValues& sizes) {
  ArrayShape shape{.extents = std::vector<std::int64_t>(subscriptRanges.size())};
  std::int64_t stride = 1;
  std::int64_t highest = 0;
  for (std::size_t d = subscriptRanges.size(); d-- > 0;) {
    const ValueRange used = subscriptRanges[d].value_or(ValueRange{0, -1});
    const std::int64_t negativeOffset = std::min<std::int64_t>(used.low, 0);
    const std::int64_t requiredExtent = symbolic::addOrThrow(used.high, 1);
    std::int64_t extent =
        d == 0 ? requiredExtent : symbolic::addOrThrow(requiredExtent, -negativeOffset);
    if (array.extents[d]) {
      const std::int64_t declared = evaluateExpr(*array.extents[d], sizes);
      shape.mayOverrun = shape.mayOverrun || negativeOffset < 0 || requiredExtent > declared;
      extent = d == 0 ? std::max(declared, requiredExtent) : declared;
    }
    shape.extents[d] = std::max<std::int64_t>(extent, 0);
    shape.lowestElement = symbolic::addOrThrow(shape.lowestElement,
                                               symbolic::multiplyOrThrow(negativeOffset, stride));
    highest = symbolic::addOrThrow(highest, symbolic::multiplyOrThrow(used.high, stride));
    stride = symbolic::multiplyOrThrow(stride, shape.extents[d]);
  }
  const std::int64_t elements = symbolic::addOrThrow(
      std::max(stride, symbolic::addOrThrow(highest, 1)), -shape.lowestElement);
  shape.bytes = multiplyCounts(static_cast<std::uint64_t>(elements),
                               static_cast<std::uint64_t>(array.elementBytes));
  return shape;
}

} // namespace

std::vector<ArrayShape> computeArrayShapes(const LoopNest& nest, const SizeValues& sizes) {
  const std::vector<bool> isUsedInSubscript = findLoopsUsedInSubscripts(nest);
  std::vector<SubscriptRanges> rangesByArray;
  rangesByArray.reserve(nest.arrays.size());
  for (const Array& array : nest.arrays) rangesByArray.emplace_back(array.extents.size());
  std::vector<bool> assumed(nest.arrays.size());
  std::map<std::int64_t, std::int64_t> narrowValueCounts; // by operation id

  forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain& domain) {
    if (operation.kind == Operation::Kind::Convert &&
        narrowValueCounts.contains(operation.inputs.at(0)))
      narrowValueCounts[operation.id] = narrowValueCounts[operation.inputs[0]];
    if (!operation.access) return;
    if (operation.access->bytes <= 2)
      narrowValueCounts[operation.id] = std::int64_t{1} << (8 * operation.access->bytes);
    const auto array = static_cast<std::size_t>(operation.access->array);
    if (isFlatAccessWithinExtents(nest.arrays[array], *operation.access, domain, sizes)) return;
    for (std::size_t d = 0; d < rangesByArray[array].size(); ++d) {
      const Expr& subscript = operation.access->subscripts[d];
      std::optional<ValueRange> data;
      if (containsKind(subscript, Expr::Kind::Data)) {
        if (nest.arrays[array].extents[d]) continue;
        if (const Expr highest = replaceBoundedData(subscript, true);
            !containsKind(highest, Expr::Kind::Data)) {
          for (const Expr& extreme : {highest, replaceBoundedData(subscript, false)})
            if (const auto range = attachRangeToErrors(
                    operation.range, [&] { return computeValueRange(extreme, domain, sizes); }))
              rangesByArray[array][d] = computeHull(rangesByArray[array][d], *range);
          continue;
        }
        data = ValueRange{0, std::min(estimateIndirectExtent(domain, isUsedInSubscript, sizes),
                                      countIndirectIndexValues(subscript, narrowValueCounts)) -
                                 1};
        assumed[array] = true;
      }
      if (const auto range = attachRangeToErrors(
              operation.range, [&] { return computeValueRange(subscript, domain, sizes, data); }))
        rangesByArray[array][d] = computeHull(rangesByArray[array][d], *range);
    }
  });

  std::vector<ArrayShape> shapes;
  for (std::size_t i = 0; i < rangesByArray.size(); ++i) {
    shapes.push_back(computeArrayShape(nest.arrays[i], rangesByArray[i], sizes));
    shapes.back().isExtentAssumed = assumed[i];
  }
  return shapes;
}

} // namespace rafter::inline kernel
