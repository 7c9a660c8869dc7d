#include "core/frontend/nest/dead_code_elimination.h"

#include "core/base/message.h"
#include "core/frontend/nest/algebra.h"
#include "core/kernel/traversal.h"

#include <set>
#include <utility>

namespace rafter::frontend {
namespace {

void transformOperations(Block& block, const std::function<void(Operation&)>& edit) {
  transformNodes(block, [&](Node& node) {
    if (auto* operation = std::get_if<Operation>(&node)) edit(*operation);
  });
}

void eraseOperations(Block& block, const std::function<bool(const Operation&)>& isUnused) {
  Block kept;
  for (Node& node : block) {
    if (auto* loop = std::get_if<Loop>(&node)) eraseOperations(loop->body, isUnused);
    if (const auto* operation = std::get_if<Operation>(&node); operation && isUnused(*operation))
      continue;
    auto* branch = std::get_if<Branch>(&node);
    if (branch != nullptr) {
      eraseOperations(branch->thenBlock, isUnused);
      eraseOperations(branch->elseBlock, isUnused);
      if (branch->thenBlock.empty() && branch->elseBlock.empty()) continue;
    }
    if (branch == nullptr || branch->condition.kind != Op::Constant)
      kept.push_back(std::move(node));
    else
      for (Node& inner : branch->condition.value != 0 ? branch->thenBlock : branch->elseBlock)
        kept.push_back(std::move(inner));
  }
  block = std::move(kept);
}

// Removes spills of induction variables that nothing reads, and their constants.
void eraseDeadOperations(Block& body) {
  using Kind = Operation::Kind;
  std::set<std::int64_t> constants, readVariables, used;
  transformOperations(body, [&](const Operation& operation) {
    if (operation.kind == Kind::Constant) constants.insert(operation.id);
    if (operation.kind == Kind::ReadVariable) readVariables.insert(operation.variable);
  });
  eraseOperations(body, [&](const Operation& operation) {
    return operation.kind == Kind::WriteVariable && operation.scalar == ScalarType::Integer &&
           constants.contains(operation.inputs[0]) && !readVariables.contains(operation.variable);
  });
  transformOperations(body,
                      [&](const Operation& x) { used.insert(x.inputs.begin(), x.inputs.end()); });
  transformExprs(body, [&](Expr& expr) { collectSymbolIds(expr, Op::Data, used); });
  eraseOperations(body, [&](const Operation& operation) {
    return operation.kind == Kind::Constant && !used.contains(operation.id);
  });
}

class IdRenumbering {
public:
  void add(std::int64_t old) { numbers_.try_emplace(old, static_cast<int>(numbers_.size())); }
  bool has(std::int64_t old) const { return numbers_.contains(old); }
  int operator()(std::int64_t old) const { return has(old) ? numbers_.at(old) : -1; }
  int count() const { return static_cast<int>(numbers_.size()); }

  // Numbers the items in their present order, and drops those that were never added.
  template <typename Item> void compactItems(std::vector<Item>& items) {
    std::vector<Item> kept;
    for (auto& [old, number] : numbers_) {
      number = static_cast<int>(kept.size());
      kept.push_back(std::move(items[old]));
    }
    items = std::move(kept);
  }

private:
  std::map<std::int64_t, int> numbers_;
};

void renumberCode(LoopNest& nest) {
  IdRenumbering operations, loops;
  transformNodes(nest.body, [&](Node& node) {
    if (auto* operation = std::get_if<Operation>(&node)) operations.add(operation->id);
    if (auto* loop = std::get_if<Loop>(&node)) loops.add(loop->id);
  });
  const auto renumber = [](std::int64_t& id, const IdRenumbering& numbering) {
    if (!numbering.has(id))
      throw InputError(translateMessage("nest.value-out-of-scope"),
                       translateMessage("nest.value-out-of-scope-hint"));
    id = numbering(id);
  };
  transformExprs(nest.body, [&](Expr& expr) {
    forEachSymbol(expr, Op::Data, [&](Expr& leaf) { renumber(leaf.value, operations); });
    forEachSymbol(expr, Op::InductionVariable, [&](Expr& leaf) { renumber(leaf.value, loops); });
  });
  transformNodes(nest.body, [&](Node& node) {
    if (auto* loop = std::get_if<Loop>(&node)) loop->id = loops(loop->id);
    if (auto* operation = std::get_if<Operation>(&node)) {
      operation->id = operations(operation->id);
      for (int& input : operation->inputs) input = operations(input);
      std::erase(operation->inputs, -1);
    }
  });
  for (Array& array : nest.arrays) array.declaredInLoop = loops(array.declaredInLoop);
  for (Variable& variable : nest.variables)
    variable.declaredInLoop = loops(variable.declaredInLoop);
  nest.operationCount = operations.count();
  nest.loopCount = loops.count();
}

void renumberStorage(LoopNest& nest) {
  IdRenumbering arrays, variables;
  transformOperations(nest.body, [&](const Operation& operation) {
    if (operation.access) arrays.add(operation.access->array);
    if (operation.variable >= 0) variables.add(operation.variable);
  });
  arrays.compactItems(nest.arrays);
  variables.compactItems(nest.variables);
  transformNodes(nest.body, [&](Node& node) {
    if (auto* operation = std::get_if<Operation>(&node)) {
      if (operation->access) operation->access->array = arrays(operation->access->array);
      operation->variable = variables(operation->variable);
    } else if (auto* loop = std::get_if<Loop>(&node); loop && !loop->pragmas.ivdepArrays.empty()) {
      for (int& array : loop->pragmas.ivdepArrays) array = arrays(array);
      std::erase(loop->pragmas.ivdepArrays, -1);
      loop->pragmas.ivdep = !loop->pragmas.ivdepArrays.empty();
    }
  });
  for (Parameter& parameter : nest.parameters)
    if (parameter.array)
      parameter.array =
          arrays.has(*parameter.array) ? std::optional(arrays(*parameter.array)) : std::nullopt;
  for (int& array : nest.driver.arrays) array = arrays(array);
}

// A constant that only names an index, as in point[i][X], is not a size.
void foldIndexConstants(LoopNest& nest) {
  std::set<std::int64_t> shapeSizes;
  const std::function<void(Expr&, bool)> collectShapeSizes = [&](Expr& expr, bool affectsShape) {
    if (expr.kind == Op::Size && affectsShape) shapeSizes.insert(expr.value);
    for (Expr& operand : expr.operands)
      collectShapeSizes(operand,
                        affectsShape || (expr.kind != Op::Add && expr.kind != Op::Subtract &&
                                         expr.kind != Op::Equal && expr.kind != Op::Not));
  };
  transformShapeExprs(nest, [&](Expr& expr) { collectShapeSizes(expr, true); });
  transformExprs(nest.body, [&](Expr& expr) { collectShapeSizes(expr, false); });
  transformNodes(nest.body, [&](Node& node) {
    if (auto* loop = std::get_if<Loop>(&node)) collectShapeSizes(loop->tripCount, true);
  });
  transformExprs(nest.body, [&](Expr& expr) {
    expr = substitute(expr, [&](const Expr& leaf) -> std::optional<Expr> {
      if (leaf.kind != Op::Size || shapeSizes.contains(leaf.value)) return std::nullopt;
      const Size& size = nest.sizes[leaf.value];
      return size.definition && size.value ? std::optional(makeConstant(*size.value))
                                           : std::nullopt;
    });
  });
}

// An integer that is only used as a value, and determines no bound or extent, is not a size.
void renumberSizes(LoopNest& nest) {
  const auto transformSizeIds = [&](const std::function<void(std::int64_t&)>& edit) {
    const auto editExpr = [&](Expr& expr) {
      forEachSymbol(expr, Op::Size, [&](Expr& leaf) { edit(leaf.value); });
    };
    transformExprs(nest.body, editExpr);
    transformShapeExprs(nest, editExpr);
  };
  std::map<int, std::optional<Expr>> values;
  transformOperations(nest.body, [&](Operation& x) { values[x.id] = std::exchange(x.index, {}); });
  IdRenumbering sizes;
  transformSizeIds([&](std::int64_t id) { sizes.add(id); });
  for (std::size_t i = 0; i < nest.sizes.size(); ++i)
    if (nest.sizes[i].requiresReparse) sizes.add(static_cast<std::int64_t>(i));
  transformOperations(nest.body, [&](Operation& operation) {
    const auto isDropped = [&](const Expr& x) { return x.kind == Op::Size && !sizes.has(x.value); };
    auto& value = values[operation.id];
    if (value && !containsSymbolIf(*value, isDropped)) operation.index = std::move(value);
  });
  for (Expr& value : nest.driver.values)
    value = substitute(value, [&](const Expr& leaf) -> std::optional<Expr> {
      if (leaf.kind != Op::Size || sizes.has(leaf.value)) return std::nullopt;
      return makeConstant(nest.sizes[leaf.value].value.value_or(1));
    });
  sizes.compactItems(nest.sizes);
  transformSizeIds([&](std::int64_t& id) { id = sizes(id); });
  for (Expr& value : nest.driver.values)
    forEachSymbol(value, Op::Size, [&](Expr& leaf) { leaf.value = sizes(leaf.value); });
  for (Parameter& parameter : nest.parameters)
    if (parameter.size)
      parameter.size =
          sizes.has(*parameter.size) ? std::optional(sizes(*parameter.size)) : std::nullopt;
}

} // namespace

void transformExprs(Block& block, const std::function<void(Expr&)>& edit) {
  transformNodes(block, [&](Node& node) {
    if (auto* loop = std::get_if<Loop>(&node)) edit(loop->tripCount);
    if (auto* branch = std::get_if<Branch>(&node)) edit(branch->condition);
    if (auto* operation = std::get_if<Operation>(&node)) {
      if (operation->index) edit(*operation->index);
      if (operation->access)
        for (Expr& subscript : operation->access->subscripts) edit(subscript);
    }
  });
}

void transformShapeExprs(LoopNest& nest, const std::function<void(Expr&)>& edit) {
  for (Array& array : nest.arrays)
    for (auto& extent : array.extents)
      if (extent) edit(*extent);
  for (LaunchDimension& dimension : nest.launch) {
    if (dimension.workItemCount) edit(*dimension.workItemCount);
    if (dimension.groupSize) edit(*dimension.groupSize);
  }
  for (GridAxis& axis : nest.gridAxes) {
    edit(axis.blockSize);
    edit(axis.firstThread);
    if (axis.threadCount) edit(*axis.threadCount);
  }
}

bool hasFlopsOrAccesses(const Block& block) {
  bool hasWork = false;
  forEachOperation(block, [&](const Operation& operation, const IterationDomain&) {
    hasWork |= operation.access || getFlopCount(operation) > 0;
  });
  return hasWork;
}

void eliminateDeadCode(LoopNest& nest) {
  foldIndexConstants(nest);
  eraseDeadOperations(nest.body);
  renumberCode(nest);
  renumberStorage(nest);
  renumberSizes(nest);
}

} // namespace rafter::frontend
