#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"
#include "core/kernel/lexer.h"

#include <algorithm>

// Calls of procedures. Those in the file are inlined, with their arguments passed by reference.
namespace rafter::frontend::fortran {

Executor::Arguments Executor::listArguments(const SyntaxNode& call) {
  Arguments arguments;
  arguments.reserve(call[1].children.size());
  for (const SyntaxNode& item : call[1].children) arguments.push_back({item[0].text, &item[1]});
  return arguments;
}

Reference Executor::storeInVariable(const std::string& name, const Value& value) {
  Reference variable = createScalar(name, value.type, false, builder_.innermostLoop());
  const ScopedValue isSkipping(isSkipping_, false);
  write(variable, value);
  return variable;
}

std::map<std::string, const SyntaxNode*> Executor::matchArguments(const Scope& callee,
                                                                  const Arguments& arguments) {
  if (arguments.size() > callee.arguments.size())
    reject(translateMessage("fortran.too-many-arguments", {{"procedure", callee.name},
                                                           {"expected", callee.arguments.size()},
                                                           {"given", arguments.size()}}),
           {});
  std::map<std::string, const SyntaxNode*> nodes;
  for (std::size_t i = 0; i < callee.arguments.size(); ++i)
    if (const SyntaxNode* node = findArgument(arguments, i, callee.arguments[i]))
      nodes[callee.arguments[i]] = node;
  return nodes;
}

// A generic name is resolved by the types and ranks of the arguments.
const Scope* Executor::selectProcedure(const std::string& name, const Arguments& arguments) {
  std::string generic = name;
  const Scope* owner =
      program_.findVisible(*frame_->scope, generic, [](const Scope& x, const std::string& key) {
        return x.generics.contains(key);
      });
  if (owner == nullptr) return program_.findProcedure(*frame_->scope, name);
  for (const std::string& specific : owner->generics.at(generic)) {
    const Scope* callee = program_.findProcedure(*owner, specific);
    if (callee == nullptr || arguments.size() != callee->arguments.size()) continue;
    const auto matches = [&](const auto& entry) {
      const Operand actual = inspect(*entry.second);
      const ScopedValue scope(frame_, &createFrame(*callee, false));
      const Reference& dummy = getEntityInFrame(*frame_, entry.first).reference;
      return dummy.type == actual.type &&
             (callee->isElemental || dummy.dimensions.size() == actual.rank());
    };
    if (std::ranges::all_of(matchArguments(*callee, arguments), matches)) return callee;
  }
  return nullptr;
}

// Gives the actual argument, which is in `dummy`, the bounds that the callee declares.
void Executor::bindArrayArgument(Entity& dummy) {
  const SyntaxNode& specification = *dummy.declaration->shape;
  Reference& actual = dummy.reference;
  std::vector<Dimension> declared = evaluateShape(specification);
  if (actual.array < 0)
    reject(translateMessage("fortran.scalar-for-array", {{"name", dummy.name}}), {});
  const std::size_t rank = declared.size();
  const bool isAssumedShape = specification.is("DeferredShapeSpecList") ||
                              (specification.is("List") && specification[0].is("AssumedShapeSpec"));
  if (isAssumedShape && rank != actual.dimensions.size())
    reject(translateMessage(
               "fortran.argument-rank",
               {{"name", dummy.name}, {"rank", rank}, {"given", actual.dimensions.size()}}),
           {});
  if (isAssumedShape && (dummy.declaration->isAllocatable || dummy.declaration->isPointer)) return;
  bool isSameLayout = rank == actual.dimensions.size();
  for (std::size_t i = 0; i < actual.dimensions.size() && !isAssumedShape; ++i) {
    const Dimension& dimension = actual.dimensions[i];
    const bool isLast = i + 1 == actual.dimensions.size();
    const bool isUnitStride = std::cmp_equal(dimension.axis, i) &&
                              dimension.stride == makeConstant(1) && !dimension.gather;
    if (!isUnitStride ||
        (!isLast && dimension.extent && dimension.extent != getAxisExtent(actual, i)))
      reject(translateMessage("fortran.noncontiguous-section", {{"section", actual.text}}),
             translateMessage("fortran.noncontiguous-section-hint", {{"name", dummy.name}}));
    if (isSameLayout && !isLast && !getAxisExtent(actual, i) &&
        dependsOnlyOnSizes(declared[i].extent.value_or(Expr{})))
      getAxisExtent(actual, i) = declared[i].extent;
    isSameLayout = isSameLayout && (isLast || getAxisExtent(actual, i) == declared[i].extent);
  }
  if (actual.dimensions.empty() && splitArrays_.contains(actual.array))
    reject(translateMessage("fortran.component-element-argument", {{"name", dummy.name}}),
           translateMessage("fortran.component-element-argument-hint"));
  Expr stride = makeConstant(1);
  for (std::size_t i = 0; i < rank; ++i) {
    Dimension& dimension = declared[i];
    if (isAssumedShape || isSameLayout) {
      actual.dimensions[i].lowerBound = dimension.lowerBound;
      if (dimension.extent) actual.dimensions[i].extent = dimension.extent;
      continue;
    }
    dimension.stride = stride; // sequence association: all subscripts move along the first axis
    if (dimension.extent) stride = stride * *dimension.extent;
  }
  if (!isAssumedShape && !isSameLayout) actual.dimensions = std::move(declared);
}

Operand Executor::inlineProcedure(const Scope& callee,
                                  const std::map<std::string, Binding>& bindings) {
  if (std::ranges::contains(callStack_, &callee))
    reject(translateMessage("fortran.recursion", {{"procedure", callee.name}}),
           translateMessage("fortran.recursion-hint"));
  const SourceRange callRange = builder_.currentRange;
  const ScopedValue stack(callStack_, callStack_);
  callStack_.push_back(&callee);
  const ScopedValue scope(frame_, &createFrame(callee, false));
  const ScopedValue loop(innermostDo_, nullptr);
  std::vector<Entity*> dummies;
  for (const std::string& name : callee.arguments) {
    Entity& dummy =
        entities_.emplace_back(Entity{.name = name, .declaration = &callee.declarations.at(name)});
    frame_->entities[name] = &dummy;
    const auto binding = bindings.find(name);
    dummy.isAbsent = binding == bindings.end();
    if (dummy.isAbsent) continue;
    dummy.reference = binding->second.reference;
    if (Entity* actual = binding->second.entity;
        actual != nullptr && (dummy.declaration->isAllocatable || dummy.declaration->isPointer)) {
      dummy.actualArgument = actual;
      dummy.isUnallocated = actual->isUnallocated;
    }
    if (dummy.declaration->isValue) dummy.reference = storeInVariable(name, read(dummy.reference));
    dummies.push_back(&dummy);
  }
  for (Entity* dummy : dummies) {
    const Type type = resolveType(dummy->declaration->type, dummy->name),
               given = dummy->reference.type;
    if (type != given && (!type.isIntegral() || !given.isIntegral() || dummy->reference.array >= 0))
      reject(translateMessage("fortran.argument-type",
                              {{"name", dummy->name}, {"procedure", callee.name}}),
             translateMessage("fortran.argument-type-hint"));
    if (dummy->declaration->shape != nullptr)
      bindArrayArgument(*dummy);
    else if (!dummy->reference.dimensions.empty())
      reject(translateMessage("fortran.array-for-scalar",
                              {{"name", dummy->name}, {"procedure", callee.name}}),
             {});
  }
  executeBlock(*callee.body);
  builder_.currentRange = callRange;
  for (const auto& [name, entity] : frame_->entities) // its own pointers no longer exist
    if (entity != nullptr && entity->declaration != nullptr &&
        entity->declaration->commonKey.empty())
      initialAssociations_.erase(entity);
  if (callee.resultName.empty()) return {};
  const Reference& result = getEntityInFrame(*frame_, callee.resultName).reference;
  return result.dimensions.empty() ? Operand::makeScalar(read(result)) : makeOperand(result);
}

Operand Executor::callProcedure(const Scope& callee, const Arguments& arguments) {
  const SourceRange range = builder_.currentRange;
  const auto nodes = matchArguments(callee, arguments);
  const auto isArray = [this](const auto& entry) { return inspect(*entry.second).rank() > 0; };
  if (callee.isElemental && !callee.resultName.empty() && std::ranges::any_of(nodes, isArray)) {
    std::vector<Operand> inputs;
    inputs.reserve(nodes.size());
    for (const auto& [name, node] : nodes) inputs.push_back(evaluate(*node));
    const ScopedValue scope(frame_, &createFrame(callee, false));
    return mapElements(getEntityInFrame(*frame_, callee.resultName).reference.type,
                       std::move(inputs),
                       [this, &callee, nodes, caller = frame_](const std::vector<Value>& values) {
                         const ScopedValue elementScope(frame_, caller);
                         std::map<std::string, Binding> bindings;
                         for (std::size_t i = 0; const auto& [name, node] : nodes)
                           bindings[name].reference = storeInVariable(name, values[i++]);
                         return inlineProcedure(callee, bindings).getElement({});
                       });
  }
  std::map<std::string, Binding> bindings;
  for (const auto& [name, node] : nodes) {
    Entity* entity = findDesignatedEntity(*node);
    if (entity != nullptr && entity->isAbsent) continue;
    std::optional<Reference> reference = resolveReference(*node);
    if (!reference) {
      const Operand value = storeUnlessReference(evaluate(*node));
      reference = value.rank() > 0 ? value.reference : storeInVariable(name, value.getElement({}));
    }
    bindings[name] = {entity, reference.value_or(Reference{})};
  }
  builder_.currentRange = range;
  return inlineProcedure(callee, bindings);
}

Operand Executor::evaluateCall(const SyntaxNode& call) {
  const std::string& name = call[0].text;
  const Arguments arguments = listArguments(call);
  const Entity* entity = findEntity(name);
  if (entity != nullptr && entity->declaration != nullptr &&
      entity->declaration->statementFunction != nullptr) {
    const SyntaxNode& definition = *entity->declaration->statementFunction;
    if (definition[1].children.size() != arguments.size())
      reject(translateMessage("fortran.statement-function-arguments", {{"name", name}}), {});
    std::map<std::string, Entity*> outer;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      outer[definition[1][i].text] =
          &entities_.emplace_back(Entity{.constant = evaluateScalar(*arguments[i].node)});
    for (auto& [dummy, binding] : outer) std::swap(binding, frame_->entities[dummy]);
    const Value value =
        arithmetic_.emitConversion(evaluateScalar(definition[2]), entity->reference.type);
    for (const auto& [dummy, binding] : outer) frame_->entities[dummy] = binding;
    return Operand::makeScalar(value);
  }
  if (const Scope* callee = selectProcedure(name, arguments);
      callee != nullptr && !callee->resultName.empty())
    return callProcedure(*callee, arguments);
  if (auto result = evaluateIntrinsic(name, arguments)) return std::move(*result);
  const bool isUncounted =
      isInWordList(name, "reshape pack unpack eoshift maxloc minloc findloc "
                         "shape transfer omp_get_thread_num omp_get_num_threads");
  if (settings_.isSnippet && entity == nullptr && !isUncounted && !arguments.empty()) {
    getEntity(call[0], arguments.size());
    return evaluate(call);
  }
  enterNode(call);
  if (isUncounted)
    reject(translateMessage("fortran.unsupported-function", {{"name", name}}),
           translateMessage("fortran.do-loop-hint"));
  reject(translateMessage("fortran.unknown-name", {{"name", name}}),
         translateMessage("fortran.unknown-name-hint"));
}

// An external subroutine may change any integer that it is given.
void Executor::executeUnknownCall(const std::string& name, const Arguments& arguments) {
  const bool isMpi = name.starts_with("mpi_");
  const bool isService =
      name.starts_with("omp_") || name.starts_with("get_") ||
      isInWordList(name, "cpu_time system_clock date_and_time random_seed getarg flush");
  if (name == "c_f_pointer")
    reject(translateMessage("fortran.reassociation", {{"procedure", name}}),
           translateMessage("fortran.reassociation-hint"));
  if (!isService) builder_.addAssumption(makeMessage("source.unknown-call", {{"function", name}}));
  const bool keepsArguments = isMpi && (name.contains("send") || name.contains("recv"));
  for (const Argument& argument : arguments) {
    const auto reference = resolveReference(*argument.node);
    if (!reference) {
      if (!argument.node->is("Name")) evaluate(*argument.node);
      continue;
    }
    if ((reference->array >= 0 || reference->object >= 0) && !isMpi && !isService && !isSkipping_)
      reject(translateMessage("fortran.undefined-subroutine",
                              {{"name", name}, {"argument", reference->text}}),
             translateMessage("fortran.undefined-subroutine-hint"));
    if (reference->slot < 0 || (keepsArguments && &argument != &arguments.back())) continue;
    if (name == "mpi_comm_rank" && &argument == &arguments[0] + 1) {
      write(*reference, Value::makeInteger({}));
      builder_.addAssumption(makeMessage("source.mpi-rank"));
    } else {
      forgetValue(reference->slot);
    }
  }
}

void Executor::executeCall(const SyntaxNode& call) {
  if (!call[0].is("Name"))
    reject(translateMessage("fortran.type-bound-call"),
           translateMessage("fortran.type-bound-call-hint"));
  const std::string& name = call[0].text;
  const Arguments arguments = listArguments(call);
  if (const Scope* callee = selectProcedure(name, arguments)) {
    callProcedure(*callee, arguments);
  } else if (name == "move_alloc") {
    executeMoveAlloc(arguments);
  } else if (name == "random_number") {
    const auto target = resolveReference(getArgument(arguments, 0, "harvest"));
    if (!target) reject(translateMessage("fortran.random-number-argument"), {});
    assignOperand(*target, {.type = target->type, .getElement = [&](const Indices&) {
                              return arithmetic_.emitUnknown(target->type, name);
                            }});
  } else {
    executeUnknownCall(name, arguments);
  }
}

} // namespace rafter::frontend::fortran
