#include "core/frontend/fortran/program.h"

#include "core/base/message.h"
#include "core/kernel/lexer.h"

#include <algorithm>
#include <format>
#include <utility>

namespace rafter::frontend::fortran {
namespace {

SyntaxNode makeContinueStatement(const SyntaxNode& labeled) {
  return {.kind = "ContinueStmt", .range = labeled.range, .label = labeled.label};
}

// Gives a construct the range of its statements.
void inheritRange(SyntaxNode& node) {
  if (node.range.line > 0) return;
  for (const SyntaxNode& child : node.children) {
    if (child.range.line == 0) continue;
    if (node.range.line == 0) node.range = child.range;
    node.range.endLine = child.range.endLine;
    node.range.endColumn = child.range.endColumn;
  }
}

// Turns `do 10 ...` and the statements up to the label 10 into a DoConstruct.
void nestLabeledLoops(std::vector<SyntaxNode>& statements) {
  std::vector<SyntaxNode> result;
  std::vector<std::size_t> openLoops;
  for (SyntaxNode& statement : statements) {
    const SyntaxNode last{.kind = "EndDoStmt", .range = statement.range};
    const int label = statement.label;
    const int endLabel = statement.is("DoConstruct") || statement.is("IfConstruct")
                             ? statement.children.back().label
                             : label;
    if (statement.is("LabelDoStmt")) openLoops.push_back(result.size());
    result.push_back(statement.is("EndDoStmt") ? makeContinueStatement(statement)
                                               : std::move(statement));
    if (result.back().is("IfConstruct") && endLabel != 0)
      result.push_back(makeContinueStatement(result.back().children.back()));
    while (!openLoops.empty() && result[openLoops.back()][0].text == std::to_string(endLabel)) {
      const auto first = result.begin() + static_cast<std::ptrdiff_t>(openLoops.back());
      openLoops.pop_back();
      SyntaxNode loop{.kind = "DoConstruct", .label = first->label};
      loop.children.resize(3);
      loop.children[1].kind = "List";
      loop.children[1].children.assign(std::move_iterator(first + 1),
                                       std::move_iterator(result.end()));
      loop.children[2] = last;
      loop.children[0] = std::move(*first);
      loop.children[0].children.emplace(loop.children[0].children.begin());
      inheritRange(loop);
      result.erase(first, result.end());
      result.push_back(std::move(loop));
    }
  }
  if (!openLoops.empty())
    throw InputError(
        translateMessage("fortran.missing-label", {{"label", result[openLoops.back()][0].text}}),
        {}, result[openLoops.back()].range);
  statements = std::move(result);
}

void normalizeTree(SyntaxNode& node) {
  for (SyntaxNode& child : node.children) normalizeTree(child);
  if (node.is("List")) nestLabeledLoops(node.children);
  if (node.kind.ends_with("Construct") && !node.children.empty()) node.label = node[0].label;
  if (node.is("DoConstruct") && node[2].label != 0)
    node.children[1].children.push_back(makeContinueStatement(node[2]));
  inheritRange(node);
}

// Code from another file has no range, so its operations and errors get that of the call.
void assignDirectiveLines(SyntaxNode& node, std::optional<int> importOffset) {
  if (node.range.line > 0) node.directiveLine = node.range.line + importOffset.value_or(0);
  if (importOffset) node.range = {};
  for (SyntaxNode& child : node.children) assignDirectiveLines(child, importOffset);
}

bool isShapeSpecification(const SyntaxNode& node) {
  return isInWordList(node.kind, "List DeferredShapeSpecList AssumedSizeSpec ImpliedShapeSpec "
                                 "AssumedRankSpec");
}

void addTypeDeclaration(const SyntaxNode& statement, Scope& scope) {
  for (const SyntaxNode& entity : statement[2].children) {
    Declaration& declaration = scope.declarations[entity[0].text];
    declaration.type = &statement[0];
    for (const SyntaxNode& attribute : statement[1].children) {
      if (isShapeSpecification(attribute)) declaration.shape = &attribute;
      declaration.isParameter |= attribute.is("Parameter");
      declaration.isPointer |= attribute.is("Pointer");
      declaration.isAllocatable |= attribute.is("Allocatable");
      declaration.isValue |= attribute.is("Value");
      declaration.isVolatile |= attribute.is("Volatile");
    }
    if (entity[1].isPresent()) declaration.shape = &entity[1];
    if (entity.children.back().isPresent()) declaration.initializer = &entity.children.back();
    if (scope.kind == Scope::Kind::DerivedType) scope.arguments.push_back(entity[0].text);
  }
}

ModuleUse readModuleUse(const SyntaxNode& statement) {
  ModuleUse use{.module = statement[0].text, .hasOnlyList = statement.text == "only"};
  for (const SyntaxNode& item : statement[1].children) {
    if (item.is("Name")) use.names[item.text] = item.text;
    if (item.is("Names")) use.names[item[0].text] = item[1].text;
  }
  return use;
}

} // namespace

bool isCompilerModule(const std::string& name) {
  return isInWordList(name,
                      "mpi mpi_f08 omp_lib omp_lib_kinds openacc iso_fortran_env iso_c_binding");
}

std::string quoteSource(const SyntaxNode& node) {
  constexpr std::size_t maxLength = 60;
  return std::format("\"{}{}\"", node.source.substr(0, maxLength),
                     node.source.size() > maxLength ? "..." : "");
}

std::vector<const SyntaxNode*> listBlocks(const SyntaxNode& construct) {
  std::vector<const SyntaxNode*> blocks;
  if (construct.is("BlockConstruct")) blocks.push_back(&construct[2]);
  if (isInWordList(construct.kind, "DoConstruct IfConstruct AssociateConstruct"))
    blocks.push_back(&construct[1]);
  if (construct.is("IfConstruct") || construct.is("CaseConstruct"))
    for (const SyntaxNode& arm : construct[construct.is("IfConstruct") ? 2 : 1].children)
      blocks.push_back(&arm[1]);
  if (construct.is("IfConstruct") && construct[3].isPresent()) blocks.push_back(&construct[3][1]);
  return blocks;
}

Program::Program(SyntaxTree tree, bool isSnippet, std::vector<ImportedFile> imports)
    : tree_(std::move(tree)), imports_(std::move(imports)), isSnippet_(isSnippet) {
  for (ImportedFile& file : imports_) {
    normalizeTree(file.tree.root);
    assignDirectiveLines(file.tree.root, file.lineOffset);
    for (SyntaxNode& unit : file.tree.root.children)
      if (unit.is("Module")) addUnit(unit, nullptr);
  }
  for (Scope& scope : scopes_) scope.isImported = true;
  procedures.clear();
  normalizeTree(tree_.root);
  assignDirectiveLines(tree_.root, std::nullopt);
  for (SyntaxNode& unit : tree_.root.children) addUnit(unit, nullptr);
}

void Program::addUnit(SyntaxNode& unit, Scope* host) {
  using enum Scope::Kind;
  static const std::map<std::string_view, Scope::Kind> kinds{{"Module", Module},
                                                             {"MainProgram", Scope::Kind::Program},
                                                             {"SubroutineSubprogram", Subroutine},
                                                             {"FunctionSubprogram", Function}};
  if (!kinds.contains(unit.kind)) return;
  Scope& scope =
      scopes_.emplace_back(Scope{.kind = kinds.at(unit.kind), .host = host, .range = unit.range});
  const SyntaxNode& head = unit[0];
  if (scope.kind == Subroutine || scope.kind == Function) {
    scope.name = head[1].text;
    (host != nullptr ? host->procedures : externalProcedures)[scope.name] = &scope;
    for (const SyntaxNode& argument : head[2].children) {
      scope.arguments.push_back(argument.text);
      scope.declarations.try_emplace(argument.text);
    }
    if (scope.kind == Function) {
      scope.resultName =
          head[3].isPresent() && head[3][0].isPresent() ? head[3][0].text : scope.name;
      scope.declarations.try_emplace(scope.resultName);
    }
    for (const SyntaxNode& prefix : head[0].children) {
      scope.isElemental |= prefix.is("Elemental");
      if (isInWordList(prefix.kind, "IntegerTypeSpec Real DoublePrecision Complex DoubleComplex "
                                    "Logical Character Type Class"))
        scope.declarations[scope.resultName].type = &prefix;
    }
  } else {
    scope.name = head.isPresent() ? head[0].text : "main";
  }
  addSpecifications(unit[1], scope);
  if (scope.kind == Module) {
    modules[scope.name] = &scope;
  } else {
    SyntaxNode& body = unit.children[2].children[0];
    if (unit[4].label != 0) body.children.push_back(makeContinueStatement(unit[4]));
    // Without name resolution, a leading a(i) = x has the syntax of a statement function.
    std::vector<SyntaxNode> assignments;
    for (const SyntaxNode& statement : unit[1][6].children) {
      if (!statement.is("StmtFunctionStmt")) continue;
      std::string name = statement[0].text;
      if (!isSnippet_ && findVisible(scope, name, [](const Scope& x, const std::string& key) {
                           return x.declarations.contains(key) &&
                                  x.declarations.at(key).shape != nullptr;
                         }) == nullptr) {
        scope.declarations[statement[0].text].statementFunction = &statement;
        continue;
      }
      SyntaxNode& assignment = assignments.emplace_back(statement);
      assignment.kind = "AssignmentStmt";
      assignment.children = {{.kind = "ArrayElement",
                              .source = statement.source.substr(0, statement.source.find('=')),
                              .range = statement[0].range,
                              .children = {statement[0], statement[1]}},
                             statement[2]};
    }
    body.children.insert(body.children.begin(), assignments.begin(), assignments.end());
    scope.body = &body;
    procedures.push_back(&scope);
    addBlocks(body, scope);
  }
  if (SyntaxNode& contained = unit.children[unit.children.size() - 2]; contained.isPresent())
    for (SyntaxNode& procedure : contained.children[1].children) addUnit(procedure, &scope);
}

void Program::addBlocks(const SyntaxNode& node, const Scope& host) {
  const Scope* inner = &host;
  if (node.is("BlockConstruct") || node.is("AssociateConstruct")) {
    Scope& scope = scopes_.emplace_back(Scope{.name = host.name, .host = &host});
    if (node.is("BlockConstruct")) addSpecifications(node[1], scope);
    inner = blocks[&node] = &scope;
  }
  for (const SyntaxNode& child : node.children) addBlocks(child, *inner);
}

void Program::addDerivedType(const SyntaxNode& definition, Scope& scope) {
  Scope& type = scopes_.emplace_back(
      Scope{.kind = Scope::Kind::DerivedType, .name = definition[0][1].text, .host = &scope});
  for (const SyntaxNode& attribute : definition[0][0].children)
    if (attribute.is("Extends")) type.parentType = attribute[0].text;
  addSpecifications(definition[3], type);
  scope.types[type.name] = &type;
}

void Program::addSpecifications(const SyntaxNode& node, Scope& scope) {
  if (node.is("TypeDeclarationStmt") || node.is("DataComponentDefStmt"))
    return addTypeDeclaration(node, scope);
  if (node.is("DerivedTypeDef")) return addDerivedType(node, scope);
  if (node.is("UseStmt")) return scope.uses.push_back(readModuleUse(node));
  if (node.is("InterfaceBlock")) {
    for (const SyntaxNode& item : node[1].children)
      if (item.is("ProcedureStmt") && node[0].is("Name"))
        for (const SyntaxNode& name : item[1].children)
          scope.generics[node[0].text].push_back(name.text);
    return;
  }
  if (node.is("StmtFunctionStmt") && scope.kind == Scope::Kind::Block)
    throw InputError(translateMessage("fortran.block-start"),
                     translateMessage("fortran.block-start-hint"), node.range);
  if (node.is("NamedConstantDef")) {
    scope.declarations[node[0].text].isParameter = true;
    scope.declarations[node[0].text].initializer = &node[1];
  } else if (isInWordList(node.kind, "Declaration ObjectDecl PointerDecl CommonBlockObject")) {
    Declaration& declaration = scope.declarations[node[0].text];
    if (node[1].isPresent()) declaration.shape = &node[1];
    declaration.isPointer |= node.is("PointerDecl");
  } else if (node.is("Block")) {
    for (const SyntaxNode& object : node[1].children)
      scope.declarations[object[0].text].commonKey = node[0].text + "/" + object[0].text;
  } else if (node.is("AllocatableStmt")) {
    for (const SyntaxNode& x : node[0].children) scope.declarations[x[0].text].isAllocatable = true;
  } else if (node.is("ValueStmt")) {
    for (const SyntaxNode& name : node[0].children) scope.declarations[name.text].isValue = true;
  } else if (node.is("EquivalenceObject")) {
    const SyntaxNode* name = node.findNode([](const SyntaxNode& x) { return x.is("Name"); });
    scope.declarations[name->text].isEquivalenced = true;
  } else if (node.is("ImplicitSpec")) {
    for (const SyntaxNode& letters : node[1].children)
      for (char letter = letters[0].text[0]; letter <= letters[letters[1].isPresent()].text[0];
           ++letter)
        scope.implicitTypes[letter] = &node[0];
  }
  scope.hasImplicitNone |=
      node.is("List") && node.source.starts_with("implicit") && node.source.contains("none");
  for (const SyntaxNode& child : node.children) addSpecifications(child, scope);
}

const Scope* Program::findInScope(const Scope& scope, std::string& name,
                                  const ScopePredicate& declares) const {
  if (declares(scope, name)) return &scope;
  std::set<std::pair<const Scope*, std::string>> visited;
  for (std::vector<std::pair<const Scope*, std::string>> pending{{&scope, name}};
       !pending.empty();) {
    const auto [user, local] = std::move(pending.back());
    pending.pop_back();
    for (const ModuleUse& use : user->uses) {
      const bool isListed = use.names.contains(local);
      if (!modules.contains(use.module) || (use.hasOnlyList && !isListed)) continue;
      const Scope* module = modules.at(use.module);
      const std::string& original = isListed ? use.names.at(local) : local;
      if (!visited.emplace(module, original).second) continue;
      if (declares(*module, original)) {
        name = original;
        return module;
      }
      pending.emplace_back(module, original);
    }
  }
  return nullptr;
}

const Scope* Program::findVisible(const Scope& scope, std::string& name,
                                  const ScopePredicate& declares) const {
  for (const Scope* outer = &scope; outer != nullptr; outer = outer->host)
    if (const Scope* found = findInScope(*outer, name, declares)) return found;
  return nullptr;
}

const Scope* Program::findProcedure(const Scope& scope, std::string name) const {
  if (const Scope *owner = findVisible(scope, name, [](const Scope& x, const std::string& key) {
        return x.procedures.contains(key);
      }))
    return owner->procedures.at(name);
  return externalProcedures.contains(name) ? externalProcedures.at(name) : nullptr;
}

std::string Program::findMissingModule(const Scope& scope, const std::string& name) const {
  std::string missing, searched = name;
  findVisible(scope, searched, [&](const Scope& x, const std::string& key) {
    for (const ModuleUse& use : x.uses)
      if (!modules.contains(use.module) &&
          (use.names.contains(key) || (!use.hasOnlyList && !isCompilerModule(use.module))))
        missing = use.module;
    return !missing.empty();
  });
  return missing;
}

} // namespace rafter::frontend::fortran
