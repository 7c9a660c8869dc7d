#include "core/base/message.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>

// CUDA's warp matrix functions (WMMA). The 32 threads of a warp execute each call together, so each
// thread is charged a 32nd of it. For a 16 × 16 × 16 product of halves that is 128 multiply-adds,
// and 8 adjacent elements of each tile: threads 0 and 1 load its first row, 2 and 3 its second.
namespace rafter::frontend {
namespace {

constexpr int threadsPerWarp = 32;

// The template arguments of fragment<Use, m, n, k, T, Layout>.
struct FragmentShape {
  std::string use;
  std::int64_t m = 0, n = 0, k = 0;
  ScalarType scalar = ScalarType::Half; // of its arithmetic
  bool isColumnMajor = false;

  explicit FragmentShape(const SourceType& type) {
    const auto getTypeName = [&](unsigned index) {
      return getCursorName(
          clang_getTypeDeclaration(clang_Type_getTemplateArgumentAsType(type.clangType, index)));
    };
    const CXCursor declaration = clang_getTypeDeclaration(type.clangType);
    use = getTypeName(0);
    m = clang_Cursor_getTemplateArgumentValue(declaration, 1);
    n = clang_Cursor_getTemplateArgumentValue(declaration, 2);
    k = clang_Cursor_getTemplateArgumentValue(declaration, 3);
    scalar = getTypeName(4) == "tf32" ? ScalarType::Tf32 : type.getFields().at(0).type.scalar;
    if (scalar == ScalarType::Integer) scalar = ScalarType::Int8;
    isColumnMajor = getTypeName(5) == "col_major";
  }

  // The elements of the tile that are adjacent in memory.
  std::int64_t getContiguousLength() const {
    if (isColumnMajor) return use == "matrix_b" ? k : m;
    return use == "matrix_a" ? k : n;
  }
};

bool isFragment(const AstNode& node) {
  return node.type.getLibraryName() == "fragment";
}

} // namespace

std::optional<SymbolicValue> SymbolicExecutor::evaluateWarpMatrixCall(const AstNode& node) {
  if (node.name == "__float_to_tf32") return evaluateRvalue(node[0]);
  if (!isInWordList(node.name, "fill_fragment load_matrix_sync store_matrix_sync mma_sync") ||
      !isFromLibrary(node.declaration))
    return std::nullopt;
  const auto evaluateFragment = [&](const AstNode& argument) {
    if (!isFragment(argument))
      reject(argument, translateMessage("c.not-fragment", {{"function", node.name}}),
             translateMessage("c.not-fragment-hint"));
    return memory_.getMemberLvalue(evaluateLvalue(argument), argument.type.getFields().at(0));
  };

  if (node.name == "fill_fragment") {
    const Lvalue fragment = evaluateFragment(node[0]);
    memory_.write(fragment, arithmetic_.emitOperation(Operation::Kind::Convert, fragment.type,
                                                      {evaluateRvalue(node[1])}));
    return SymbolicValue{};
  }
  builder_.addAssumption(makeMessage("source.warp-matrix"));
  if (node.name == "mma_sync") {
    Operation product{.kind = Operation::Kind::Fma, .unit = ComputeUnit::Matrix};
    for (std::size_t index = 1; index <= 3; ++index) {
      const Lvalue operand = evaluateFragment(node[index]);
      product.inputs.push_back(arithmetic_.materializeOperand(memory_.read(operand), operand.type));
    }
    const FragmentShape shape(node[1].type);
    product.scalar = shape.scalar;
    product.lanes = static_cast<int>(shape.m * shape.n * shape.k / threadsPerWarp);
    const Lvalue result = evaluateFragment(node[0]);
    enterNode(node);
    memory_.write(result, SymbolicValue::makeResult(builder_.emit(std::move(product))));
    return SymbolicValue{};
  }

  const bool isStore = node.name == "store_matrix_sync";
  const AstNode& pointer = node[isStore ? 0 : 1];
  const Lvalue fragment = evaluateFragment(node[isStore ? 1 : 0]);
  FragmentShape shape(node[isStore ? 1 : 0].type);
  if (node.children.size() == 4) {
    const auto layout = getConstantValue(evaluateInteger(node[3]));
    if (!layout)
      reject(node[3], translateMessage("c.fragment-layout", {{"function", node.name}}),
             translateMessage("c.fragment-layout-hint"));
    shape.isColumnMajor = *layout != 0;
  }
  const Expr threadsPerLine =
      makeConstant(std::max<std::int64_t>(1, shape.getContiguousLength() / fragment.type.lanes));
  const Expr lane =
      makeExpr(Op::Remainder, {grid_.getDimension(0).item, makeConstant(threadsPerWarp)});
  const Expr offset =
      makeExpr(Op::Divide, {lane, threadsPerLine}) * evaluateInteger(node[2]) +
      makeExpr(Op::Remainder, {lane, threadsPerLine}) * makeConstant(fragment.type.lanes);
  Lvalue elements = attachSourceText(
      memory_.getElementLvalue(evaluateRvalue(pointer), pointer.type.getElementType(), offset),
      pointer);
  elements.type = fragment.type;
  enterNode(node);
  memory_.write(isStore ? elements : fragment, memory_.read(isStore ? fragment : elements));
  return SymbolicValue{};
}

} // namespace rafter::frontend
