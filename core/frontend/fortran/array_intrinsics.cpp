#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"
#include "core/frontend/nest/library_product.h"
#include "core/kernel/lexer.h"

#include <algorithm>

// Reductions, permutations and matrix products.
namespace rafter::frontend::fortran {
namespace {

// The start of an operand that reads the elements of `source` at other indices.
Operand makePermutedOperand(const Operand& source, Type type) {
  Operand result{.type = type, .permutedReads = source.permutedReads};
  for (const Reference& reference : source.reads) result.permutedReads.insert(reference.array);
  return result;
}

} // namespace

Operand Executor::evaluateReduction(const std::string& name, const Arguments& arguments) {
  const SourceRange range = builder_.currentRange;
  const bool isDotProduct = name == "dot_product", isLogical = isInWordList(name, "count any all");
  Operand terms = evaluate(getArgument(arguments, 0,
                                       isDotProduct ? "vector_a"
                                       : isLogical  ? "mask"
                                                    : "array"));
  const SyntaxNode *dim = nullptr, *maskNode = nullptr;
  if (isDotProduct) {
    const Operand other = evaluate(getArgument(arguments, 1, "vector_b"));
    terms = mapElements(getCommonType(terms.type, other.type), {terms, other},
                        [this, range](const auto& x) {
                          builder_.currentRange = range;
                          return arithmetic_.emitBinary("Multiply", x[0], x[1]);
                        });
  } else {
    dim = findArgument(arguments, 1, "dim");
    if (!isLogical) maskNode = findArgument(arguments, 2, "mask");
    if (dim != nullptr && inspect(*dim).type.is(Category::Logical))
      maskNode = std::exchange(dim, nullptr);
  }
  const Operand mask = maskNode != nullptr
                           ? evaluate(*maskNode)
                           : Operand::makeScalar(Value::makeInteger(makeConstant(1), logicalType));
  builder_.currentRange = range;
  if (terms.rank() == 0)
    reject(translateMessage("fortran.argument-not-array", {{"function", name}}), {});
  if (name == "any" || name == "all")
    builder_.addAssumption(makeMessage("source.early-exit", {{"line", range.line}}));
  const Type type = name == "count" ? Type{} : terms.type;
  const std::vector<Expr> shape = unifyShapes({&terms, &mask});

  const auto reduce = [=, this](const std::vector<Expr>& extents,
                                const std::function<Indices(const Indices&)>& getIndices) {
    builder_.currentRange = range;
    const Reference total = storeInVariable(name, Value::makeLiteral(type));
    if (type.isIntegral()) state_.values[total.slot].reset();
    emitElementLoops(extents, [&](const Indices& iteration) {
      const Indices indices = getIndices(iteration);
      const auto accumulate = [&] {
        Value term = terms.getElement(indices);
        builder_.currentRange = range;
        if (name == "norm2") term = arithmetic_.emitSquaredMagnitude(term);
        const Value partial = read(total);
        write(total,
              name.ends_with("val")
                  ? arithmetic_.emitMinMax(name == "minval" ? Op::Min : Op::Max, partial, term)
                  : arithmetic_.emitBinary(name == "product" ? "Multiply" : "Add", partial, term));
      };
      executeBranch(mask.getElement(indices).index, accumulate, [] {});
    });
    const Value value = read(total);
    return name == "norm2" ? arithmetic_.emitOperation(Operation::Kind::SquareRoot, type, {value})
                           : value;
  };
  if (dim == nullptr || shape.size() == 1)
    return Operand::makeScalar(reduce(shape, [](const Indices& indices) { return indices; }));
  const auto axis = static_cast<std::ptrdiff_t>(evaluateDimension(*dim, shape.size()));
  Operand result = makePermutedOperand(terms, type);
  result.permutedReads.merge(makePermutedOperand(mask, type).permutedReads);
  for (const Expr& extent : shape) result.shape.emplace_back([extent] { return extent; });
  result.shape.erase(result.shape.begin() + axis);
  result.getElement = [=](const Indices& outer) {
    return reduce({shape[static_cast<std::size_t>(axis)]}, [&](const Indices& inner) {
      Indices indices = outer;
      indices.insert(indices.begin() + axis, inner[0]);
      return indices;
    });
  };
  return result;
}

Operand Executor::evaluatePermutation(const std::string& name, const Arguments& arguments) {
  Operand source = evaluate(getArgument(arguments, 0,
                                        name == "spread"   ? "source"
                                        : name == "cshift" ? "array"
                                                           : "matrix"));
  if (name == "spread") source = storeUnlessReference(source);
  Operand result = makePermutedOperand(source, source.type);
  if (source.rank() > 0)
    for (const Expr& extent : unifyShapes({&source}))
      result.shape.emplace_back([extent] { return extent; });
  if (name == "transpose") {
    if (source.rank() != 2) reject(translateMessage("fortran.transpose-rank"), {});
    std::ranges::reverse(result.shape);
    result.getElement = [source](const Indices& x) { return source.getElement({x[1], x[0]}); };
  } else if (name == "spread") {
    const auto axis = static_cast<std::ptrdiff_t>(
        evaluateDimension(getArgument(arguments, 1, "dim"), source.rank() + 1));
    Expr copyCount = evaluateInteger(getArgument(arguments, 2, "ncopies"));
    result.shape.emplace(result.shape.begin() + axis, [copyCount] { return copyCount; });
    result.getElement = [source, axis](Indices indices) {
      indices.erase(indices.begin() + axis);
      return source.getElement(indices);
    };
  } else {
    if (source.rank() == 0)
      reject(translateMessage("fortran.argument-not-array", {{"function", "cshift"}}), {});
    const SyntaxNode* dim = findArgument(arguments, 2, "dim");
    const std::size_t axis = dim != nullptr ? evaluateDimension(*dim, source.rank()) : 0;
    const Expr extent = result.shape[axis]();
    Expr shift = evaluateInteger(getArgument(arguments, 1, "shift"));
    if (!isProvablyNonNegative(shift)) shift = shift + extent;
    result.getElement = [source, axis, shift, extent](Indices indices) {
      indices[axis] = makeExpr(Op::Remainder, {indices[axis] + shift, extent});
      return source.getElement(indices);
    };
  }
  return result;
}

void Executor::emitLibraryProduct(const Operand& left, const Operand& right,
                                  const Reference& product) {
  const SourceRange range = builder_.currentRange;
  const Expr rowCount = left.shape[0](), innerCount = left.shape[1](),
             columnCount = right.shape[1]();
  const auto emitReads = [&](const Operand& factor, std::vector<Expr> shape,
                             const Expr& otherExtent) {
    const bool isTransposed = !factor.reference;
    if (isTransposed) std::ranges::reverse(shape); // it is read in the order of its memory
    shape.push_back(countOperandPasses(builder_, otherExtent));
    emitElementLoops(shape, [&](const Indices& x) {
      factor.getElement(isTransposed ? Indices{x[1], x[0]} : Indices{x[0], x[1]});
    });
    builder_.currentRange = range;
  };
  emitReads(left, {rowCount, innerCount}, columnCount);
  emitReads(right, {innerCount, columnCount}, rowCount);
  emitElementLoops({rowCount, innerCount, columnCount}, [&](const Indices&) {
    emitProductTerm(builder_, product.type.getScalarType(), product.type.is(Category::Complex));
  });
  emitElementLoops({rowCount, columnCount}, [&](const Indices& x) {
    write(selectElement(product, x), Value::makeLiteral(product.type));
  });
}

// Stores the product in `target` if that overlaps neither factor, and else in a temporary.
Reference Executor::emitMatrixProduct(const Arguments& arguments, const Reference* target) {
  const SourceRange range = builder_.currentRange;
  const auto evaluateFactor = [&](std::size_t position, std::string_view keyword) {
    const SyntaxNode& node = getArgument(arguments, position, keyword);
    const bool isView = node.is("Call") && node[0].text == "transpose" &&
                        node[1].children.size() == 1 && inspect(node[1][0][1]).reference;
    return isView ? evaluate(node) : storeUnlessReference(evaluate(node));
  };
  const Operand left = evaluateFactor(0, "matrix_a"), right = evaluateFactor(1, "matrix_b");
  builder_.currentRange = range;
  if (left.rank() > 2 || right.rank() > 2 || left.rank() + right.rank() < 3)
    reject(
        translateMessage("fortran.matmul-ranks", {{"left", left.rank()}, {"right", right.rank()}}),
        {});
  const Type type = getCommonType(left.type, right.type);
  const Expr one = makeConstant(1), innerCount = left.shape.back()();
  const Expr rowCount = left.rank() == 2 ? left.shape[0]() : one;
  const Expr columnCount = right.rank() == 2 ? right.shape[1]() : one;
  if (right.reference && !right.reference->dimensions[0].extent &&
      !getAxisExtent(*right.reference, 0) && dependsOnlyOnSizes(innerCount))
    getAxisExtent(*right.reference, 0) = innerCount;
  std::vector<Dimension> dimensions;
  if (left.rank() == 2) dimensions.push_back({.extent = rowCount});
  if (right.rank() == 2) dimensions.push_back({.extent = columnCount});
  const bool isDirect = target != nullptr && target->dimensions.size() == dimensions.size() &&
                        target->type == type &&
                        !makePermutedOperand(left, type).permutedReads.contains(target->array) &&
                        !makePermutedOperand(right, type).permutedReads.contains(target->array);
  if (!isDirect) builder_.addAssumption(makeMessage("fortran.temporary", {{"line", range.line}}));
  Reference product =
      isDirect ? *target
               : createArray("temporary", type, dimensions, Array::StorageKind::KernelAllocated);
  const auto getProductElement = [&](const Expr& row, const Expr& column) {
    return selectElement(product, left.rank() == 1 ? Indices{column} : Indices{row, column});
  };
  if (dimensions.size() == 2 && !type.isIntegral()) {
    emitLibraryProduct(left, right, product);
    return product;
  }
  builder_.addAssumption(makeMessage("fortran.matmul", {{"line", range.line}}));
  emitElementLoops({rowCount, columnCount}, [&](const Indices& x) {
    write(getProductElement(x[0], x[1]), Value::makeLiteral(type));
  });
  emitElementLoops({rowCount, innerCount, columnCount}, [&](const Indices& x) {
    const Value a = left.getElement(left.rank() == 2 ? Indices{x[0], x[1]} : Indices{x[1]});
    const Value b = right.getElement({x[1], x[2]});
    const Reference element = getProductElement(x[0], x[2]);
    const Value partial = read(element);
    write(element,
          arithmetic_.emitBinary("Add", partial, arithmetic_.emitBinary("Multiply", a, b)));
  });
  return product;
}

} // namespace rafter::frontend::fortran
