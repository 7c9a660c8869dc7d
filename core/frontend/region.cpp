#include "core/frontend/region.h"

#include "core/base/message.h"
#include "core/frontend/outline/file_outline.h"

#include <algorithm>

namespace rafter::frontend {
namespace {

using Statements = std::span<const AstNode>;

Statements findOverlapping(Statements statements, SourceRange range) {
  const auto overlaps = [&](const AstNode& node) {
    return getStart(node.range) < getEnd(range) && getStart(range) < getEnd(node.range);
  };
  const auto first = std::ranges::find_if(statements, overlaps);
  if (first == statements.end()) return {};
  return {first, std::find_if(statements.rbegin(), statements.rend(), overlaps).base()};
}

Statements descendToRange(const AstNode& block, SourceRange range) {
  const Statements overlapping = findOverlapping(block.children, range);
  if (overlapping.size() != 1) return overlapping;
  const AstNode* statement = overlapping.data();
  while (getStart(statement->range) < getStart(range) && clang_isStatement(statement->kind) != 0 &&
         !statement->is(CXCursor_DeclStmt) && !statement->isJump()) {
    if (statement->is(CXCursor_CompoundStmt)) return descendToRange(*statement, range);
    const Statements parts = findOverlapping(statement->children, range);
    const bool isDo = statement->is(CXCursor_DoStmt);
    if (parts.size() != 1 ||
        (statement->isLoop() &&
         parts.data() != (isDo ? &statement->children.front() : &statement->children.back())) ||
        (statement->is(CXCursor_IfStmt) && parts.data() == statement->children.data()))
      break;
    statement = parts.data();
  }
  return {statement, 1};
}

bool isAllocation(const AstNode& value) {
  return value.containsNodeIf([](const AstNode& node) {
    return node.is(CXCursor_CXXNewExpr) ||
           (node.is(CXCursor_CallExpr) && (node.name.contains("lloc") || node.name == "memalign"));
  });
}

// True if `value` reads no array element, does no flop and has no side effect.
bool isSimpleExpression(const AstNode& value, std::string_view allowedCalls) {
  return !value.containsNodeIf([&](const AstNode& node) {
    const bool isElement = node.is(CXCursor_ArraySubscriptExpr) ||
                           (node.is(CXCursor_UnaryOperator) && node.name == "*");
    return node.isAssignment() || node.isRepaired() || node.is(CXCursor_CXXNewExpr) ||
           (isElement && node.type.is(SourceType::Kind::Integer)) ||
           (node.is(CXCursor_CallExpr) && !isInWordList(node.name, allowedCalls));
  });
}

class RegionExtractor {
public:
  RegionExtractor(ProgramInfo& program, const FunctionInfo& function, Statements statements,
                  bool keepsConstructors)
      : program_(program), body_(function.body), start_(getStart(statements.front().range)),
        keepsConstructors_(keepsConstructors) {
    region_.function = {.cursor = function.cursor,
                        .name = function.name,
                        .parameters = function.parameters,
                        .body = {.kind = CXCursor_CompoundStmt,
                                 .cursor = function.body.cursor,
                                 .children = {statements.begin(), statements.end()}},
                        .isRegion = true};
    readWrites(function.body, nullptr);
    for (const AstNode& statement : statements) bindNames(statement);
  }

  ExtractedRegion takeRegion() { return std::move(region_); }

private:
  struct Write {
    TextPosition position;
    const AstNode* value = nullptr; // of an initializer or a plain assignment
    bool reachesRegion = false;     // it runs whenever the region does, and before it
  };

  // `block` is the compound statement that `node` is a statement of, or null.
  void readWrites(const AstNode& node, const AstNode* block) {
    const bool reachesRegion = block != nullptr && containsPosition(block->range, start_);
    const auto addWrite = [&](const AstNode& target, const AstNode* value) {
      if (target.is(CXCursor_DeclRefExpr) || target.is(CXCursor_VarDecl))
        writes_[target.declaration].push_back({getStart(node.range), value, reachesRegion});
    };
    if (node.is(CXCursor_VarDecl)) {
      addWrite(node, node.children.empty() ? nullptr : &node.children.back());
      if (node.type.isReference && !node.children.empty()) addWrite(node[0], nullptr);
    } else if (node.isAssignment() || (node.is(CXCursor_UnaryOperator) && node.name == "&")) {
      addWrite(node[0].ignoreParenImpCasts(), node.name == "=" ? &node[1] : nullptr);
    } else if (node.is(CXCursor_CallExpr)) {
      if (isInWordList(node.name, "MPI_Comm_rank MPI_Comm_size") && node.children.size() == 2 &&
          node[1].name == "&" && reachesRegion)
        rankQueries_[node[1][0].declaration] = &node;
      for (const AstNode& argument : node.children) // without a conversion, it is a reference
        if (argument.type.isNumber() || argument.type.is(SourceType::Kind::Pointer))
          addWrite(argument, nullptr);
    }
    for (const AstNode& child : node.children)
      readWrites(child, node.is(CXCursor_CompoundStmt) ? &node
                        : node.is(CXCursor_DeclStmt)   ? block
                                                       : nullptr);
  }

  void forEachVariable(const AstNode& code, const std::function<void(CXCursor)>& visit) const {
    code.forEachDescendant([&](const AstNode& node) {
      if (node.is(CXCursor_DeclRefExpr) || node.is(CXCursor_CallExpr)) visit(node.declaration);
      if (node.is(CXCursor_LambdaExpr))
        forEachVariable(readAst(program_.unit(), getCursorChildren(node.cursor).back()), visit);
    });
  }

  bool areOperandsWritten(const AstNode& value, TextPosition from, TextPosition to) {
    bool isWritten = false;
    forEachVariable(value, [&](CXCursor operand) {
      isWritten |= std::ranges::any_of(writes_[operand], [&](const Write& write) {
        return from <= write.position && write.position < to;
      });
    });
    return isWritten;
  }

  void bindNames(const AstNode& code) {
    forEachVariable(code, [this](CXCursor variable) { bindVariable(variable); });
  }

  // The executor makes a size of an integer with one value when it first meets its name.
  bool bindConstant(CXCursor variable) {
    const AstNode* value = program_.findSingleAssignedValue(variable);
    if (value == nullptr || start_ <= getStart(value->range) ||
        !isSimpleExpression(*value, "size min max atoi atol stoi stol strtol") ||
        areOperandsWritten(*value, getStart(value->range), {INT32_MAX, 0}))
      return false;
    bindNames(*value);
    region_.constants.push_back(program_.getVariableNode(variable));
    region_.constants.back().children = {*value};
    return true;
  }

  // The functions that `value` calls and that only do integer arithmetic, each after a space.
  std::string listIntegerHelpers(const AstNode& value) {
    const auto isOtherWork = [](const AstNode& x) {
      return x.isLoop() || x.is(CXCursor_CallExpr) ||
             (clang_isExpression(x.kind) != 0 && !x.type.is(SourceType::Kind::Integer)) ||
             clang_Cursor_hasVarDeclGlobalStorage(x.declaration) == 1;
    };
    std::string names;
    value.forEachDescendant([&](const AstNode& node) {
      if (!keepsConstructors_ || !node.is(CXCursor_CallExpr)) return;
      const FunctionInfo* helper = program_.findDefinition(node.declaration);
      if (helper != nullptr && !helper->body.containsNodeIf(isOtherWork))
        names.append(" ").append(node.name);
    });
    return names;
  }

  void bindStaticVariable(CXCursor variable) {
    if (!CursorEqual{}(clang_getCursorSemanticParent(variable), region_.function.cursor) ||
        start_ <= getStart(program_.getVariableNode(variable).range))
      return;
    for (const AstNode& extent : program_.getDeclaredExtents(variable)) bindNames(extent);
    if (!program_.getVariableNode(variable).type.is(SourceType::Kind::Integer) ||
        !bindConstant(variable))
      region_.staticLocals.push_back(variable);
  }

  bool canKeepDefinition(CXCursor variable, const SourceType& type, const Write& write) {
    if (write.value == nullptr || !write.reachesRegion || program_.hasDroppedWrite(variable))
      return false;
    const AstNode& value = write.value->ignoreParenImpCasts();
    if (program_.containsError(value)) return false;
    if (value.containsNodeIf([](const AstNode& x) { return x.is(CXCursor_LambdaExpr); }))
      return type.is(SourceType::Kind::Record);
    if (areOperandsWritten(value, write.position, start_)) return false;
    if (type.isReference || type.is(SourceType::Kind::Integer))
      return isSimpleExpression(value, "size min max operator[]" + listIntegerHelpers(value));
    if (type.is(SourceType::Kind::Pointer))
      return isSimpleExpression(value, "data get operator[]") &&
             value.containsNodeIf([](const AstNode& x) {
               return x.is(CXCursor_DeclRefExpr) || x.is(CXCursor_MemberRefExpr);
             });
    return keepsConstructors_ && value.declaration.kind == CXCursor_Constructor &&
           !value.children.empty() && !type.getFixedLength() && !program_.isEverResized(variable);
  }

  // Keeps the statements of `block` that select the target of a function pointer before the region.
  void keepAssignments(CXCursor pointer, const AstNode& block) {
    const auto isWrite = [&](const AstNode& x) {
      return (x.is(CXCursor_VarDecl) || x.isAssignment()) &&
             CursorEqual{}((x.isAssignment() ? x[0].ignoreParenImpCasts() : x).declaration,
                           pointer);
    };
    for (const AstNode& statement : block.children) {
      if (start_ <= getStart(statement.range)) return;
      if (start_ < getEnd(statement.range)) return keepAssignments(pointer, statement);
      if (!block.is(CXCursor_CompoundStmt) || !statement.containsNodeIf(isWrite)) continue;
      bindNames(statement);
      region_.function.setup.push_back(statement);
    }
  }

  void bindVariable(CXCursor variable) {
    if (variable.kind != CXCursor_VarDecl || !boundVariables_.insert(variable).second) return;
    if (clang_Cursor_hasVarDeclGlobalStorage(variable) == 1) return bindStaticVariable(variable);
    const std::vector<Write> writes = writes_[variable];
    if (writes.empty() || start_ <= writes[0].position) return; // declared in the region
    const SourceType type = SourceType::fromClang(clang_getCursorType(variable));
    if (type.is(SourceType::Kind::Integer) && !type.isReference && bindConstant(variable)) return;
    if (type.is(SourceType::Kind::Pointer) &&
        type.getElementType().clangType.kind == CXType_FunctionProto &&
        !program_.hasDroppedWrite(variable) && writes.back().position < start_)
      return keepAssignments(variable, body_);
    for (const AstNode& extent : program_.getDeclaredExtents(variable)) bindNames(extent);
    const Write& last =
        *std::ranges::find_if(writes.rbegin(), writes.rend(),
                              [this](const Write& write) { return write.position < start_; });
    if (const auto query = rankQueries_.find(variable);
        query != rankQueries_.end() && containsPosition(query->second->range, last.position)) {
      keepDeclaration(variable, {});
      return region_.function.setup.push_back(*query->second);
    }
    if (!canKeepDefinition(variable, type, last)) {
      region_.function.parameters.push_back(variable);
      if (last.value != nullptr && isAllocation(*last.value))
        region_.allocatedNames.insert(getCursorName(variable));
      return;
    }
    bindNames(*last.value);
    keepDeclaration(variable, {*last.value});
  }

  void keepDeclaration(CXCursor variable, std::vector<AstNode> initializer) {
    AstNode declaration = program_.getVariableNode(variable);
    declaration.children = std::move(initializer);
    region_.function.setup.push_back(
        {.kind = CXCursor_DeclStmt, .children = {std::move(declaration)}});
  }

  ProgramInfo& program_;
  const AstNode& body_;
  TextPosition start_;
  bool keepsConstructors_;
  ExtractedRegion region_;
  CursorMap<std::vector<Write>> writes_;  // in source order, starting with the declaration
  CursorMap<const AstNode*> rankQueries_; // by the variable that each writes
  std::unordered_set<CXCursor, CursorHash, CursorEqual> boundVariables_;
};

} // namespace

std::span<const AstNode> findStatements(const FunctionInfo& function, SourceRange range) {
  return descendToRange(function.body, range);
}

ExtractedRegion extractRegion(ProgramInfo& program, const FunctionInfo& function, SourceRange range,
                              bool keepsConstructors) {
  const Statements statements = findStatements(function, range);
  if (statements.empty())
    throw InputError(translateMessage("selection.no-statement"),
                     translateMessage("selection.loop-hint"), range);
  return RegionExtractor(program, function, statements, keepsConstructors).takeRegion();
}

} // namespace rafter::frontend
