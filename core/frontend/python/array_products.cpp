#include "core/frontend/python/arrays.h"

#include "core/base/message.h"
#include "core/frontend/nest/library_product.h"
#include "core/frontend/python/scoped_value.h"

#include <algorithm>

namespace rafter::frontend::python {

// `extents` is the batch count, m, n and k. Each block of the result stays in cache while the rows
// and columns that it needs stream past, so the left operand is read once for each column of blocks
// and the right one once for each row of blocks.
ArrayValue ArrayLowering::emitLibraryProduct(const std::vector<LabeledArray>& operands,
                                             const std::array<Expr, 4>& extents, const Shape& shape,
                                             ProductMode mode) {
  const ArrayValue &a = operands[0].array, &b = operands[1].array;
  const ArrayLibrary library = std::max(a.library, b.library);
  const DataType type = promoteTypes(a.type, b.type, library);
  const auto emitReads = [&](const ArrayValue& operand, const Expr& otherExtent) {
    const ArrayValue stored = materialize(operand);
    emitLoop("block", countOperandPasses(builder_, otherExtent), [&](const Expr&) {
      emitLoops(stored.shape, findMemoryOrder(stored),
                [&](const Subscripts& index) { getElement(stored, index); });
    });
  };
  if (mode == ProductMode::LeftOnChip)
    emitLoops(a.shape, makeRowMajorOrder(a.rank()),
              [&](const Subscripts& index) { getElement(a, index); });
  else
    emitReads(a, extents[2]);
  emitReads(b, extents[1]);
  emitLoops({extents[0], extents[1], extents[3], extents[2]}, makeRowMajorOrder(4),
            [&](const Subscripts&) {
              emitProductTerm(builder_, type.getScalarType(), type.isComplex());
            });
  const ArrayValue result{
      .shape = shape, .type = type, .library = library, .compute = [this, type](const Subscripts&) {
        return scalars_.emitUnknown(type);
      }};
  return mode == ProductMode::ResultOnChip ? result : copy(result);
}

ArrayValue ArrayLowering::contract(std::vector<LabeledArray> operands,
                                   const std::string& resultLabels, ProductMode mode) {
  const ScopedValue usesBlas(isThreaded, isThreaded || mode != ProductMode::Loops);
  std::string labels = resultLabels;
  std::map<char, Expr> extents;
  for (const auto& [array, own] : operands) {
    if (own.size() != array.shape.size())
      builder_.reject(
          translateMessage("python.einsum-rank", {{"subscripts", own}, {"rank", array.rank()}}),
          {});
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
      if (!labels.contains(own[axis])) labels += own[axis];
      Expr& extent = extents.try_emplace(own[axis], array.shape[axis]).first->second;
      if (sizes_.isOne(extent))
        extent = array.shape[axis];
      else if (!sizes_.isOne(array.shape[axis]) && !sizes_.unify(extent, array.shape[axis]))
        builder_.reject(translateMessage("python.shapes-not-aligned",
                                         {{"first", sizes_.formatShape(operands[0].array.shape)},
                                          {"second", sizes_.formatShape(array.shape)}}),
                        translateMessage("python.shapes-not-aligned-hint"));
    }
  }
  Shape shape;
  for (const char label : labels) {
    if (!extents.contains(label) || std::ranges::count(labels, label) > 1)
      builder_.reject(
          translateMessage("python.einsum-output", {{"subscript", std::string(1, label)}}), {});
    shape.push_back(extents.at(label));
  }

  if (mode != ProductMode::Loops && operands.size() == 2) {
    std::array<Expr, 4> groups; // batch, m, n, k
    groups.fill(makeConstant(1));
    bool isProduct = !promoteTypes(operands[0].array.type, operands[1].array.type, {}).isInteger();
    for (const char label : labels) {
      const auto isIndexedBy = [&](const LabeledArray& operand) {
        return operand.labels.contains(label) &&
               !sizes_.isOne(operand.array.shape[operand.labels.find(label)]);
      };
      const bool isLeft = isIndexedBy(operands[0]), isRight = isIndexedBy(operands[1]);
      const bool isSummed = !resultLabels.contains(label);
      isProduct &= !isSummed || isLeft == isRight;
      Expr& group = groups[isSummed ? 3 : isLeft == isRight ? 0 : isLeft ? 1 : 2];
      group = group * extents.at(label);
    }
    if (isProduct && !sizes_.isOne(groups[1]) && !sizes_.isOne(groups[2]) &&
        !sizes_.isOne(groups[3]))
      return emitLibraryProduct(
          operands, groups, Shape(shape.begin(), shape.begin() + std::ssize(resultLabels)), mode);
  }

  std::optional<ArrayValue> product;
  for (LabeledArray& operand : operands) {
    const ArrayValue stored = materialize(operand.array);
    std::vector<int> positions;
    positions.reserve(operand.labels.size());
    for (std::size_t axis = 0; axis < operand.labels.size(); ++axis)
      positions.push_back(sizes_.isOne(stored.shape[axis])
                              ? -1
                              : static_cast<int>(labels.find(operand.labels[axis])));
    const ArrayValue factor = makeView(stored, shape, [positions](const Subscripts& index) {
      Subscripts inner;
      inner.reserve(positions.size());
      for (const int position : positions)
        inner.push_back(position < 0 ? makeConstant(0) : index[position]);
      return inner;
    });
    product = product ? mapUfunc("multiply", {*product, factor}) : factor;
  }
  std::set<int> summedAxes;
  for (std::size_t axis = resultLabels.size(); axis < labels.size(); ++axis)
    summedAxes.insert(static_cast<int>(axis));
  if (summedAxes.empty()) return finishOperation(product.value());
  return reduce(product.value(), "add", summedAxes, product->type);
}

ArrayValue ArrayLowering::multiplyMatrices(const ArrayValue& a, const ArrayValue& b,
                                           ProductMode mode) {
  if (a.shape.empty() || b.shape.empty())
    builder_.reject(translateMessage("python.scalar-factor"),
                    translateMessage("python.scalar-factor-hint"));
  const std::string batchLabels = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const auto getBatchLabels = [&](int rank) {
    return batchLabels.substr(batchLabels.size() -
                              static_cast<std::size_t>(std::clamp(rank - 2, 0, 26)));
  };
  const std::string rows = a.rank() > 1 ? "m" : "", columns = b.rank() > 1 ? "n" : "";
  return contract(
      {{a, getBatchLabels(a.rank()) + rows + "k"}, {b, getBatchLabels(b.rank()) + "k" + columns}},
      getBatchLabels(std::max(a.rank(), b.rank())) + rows + columns, mode);
}

} // namespace rafter::frontend::python
