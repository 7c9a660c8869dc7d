#include "core/frontend/clang/ast_node.h"

#include "core/base/message.h"

#include <algorithm>
#include <cmath>

namespace rafter::frontend {
namespace {

constexpr int maxNestingDepth = 1500;

bool isCode(CXCursor cursor) {
  return clang_isExpression(cursor.kind) != 0 || clang_isStatement(cursor.kind) != 0 ||
         cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_UnexposedDecl;
}

class AstReader {
public:
  explicit AstReader(const TranslationUnit& unit) : unit_(unit) {}

  AstNode read(CXCursor cursor) {
    AstNode node{.kind = cursor.kind, .cursor = cursor};
    node.range = unit_.toSourceRange(clang_getCursorExtent(cursor));
    if (++depth_ > maxNestingDepth)
      throw InputError(translateMessage("syntax.too-deep", {{"limit", maxNestingDepth}}),
                       translateMessage("syntax.too-deep-hint"), node.range);
    if (clang_isStatement(node.kind) == 0)
      node.type = SourceType::fromClang(clang_getCursorType(cursor));
    setNameAndDeclaration(node);
    for (const CXCursor child : getChildCursors(node)) node.children.push_back(read(child));
    if (node.is(CXCursor_ForStmt) && node.children.size() != 4) insertMissingForClauses(node);
    --depth_;
    return node;
  }

private:
  static void setNameAndDeclaration(AstNode& node) {
    switch (node.kind) {
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
      node.name = takeClangString(
          clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(node.cursor)));
      break;
    case CXCursor_UnaryOperator: {
      const CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(node.cursor);
      if (kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec) node.name = "post";
      node.name += takeClangString(clang_getUnaryOperatorKindSpelling(kind));
      break;
    }
    case CXCursor_VarDecl:
    case CXCursor_DeclRefExpr:
    case CXCursor_MemberRefExpr:
    case CXCursor_CallExpr:
      node.declaration = clang_getCanonicalCursor(clang_getCursorReferenced(node.cursor));
      node.name = getCursorName(node.declaration);
      break;
    default: break;
    }
  }

  static std::vector<CXCursor> getCallChildren(AstNode& call) {
    std::vector<CXCursor> parts;
    const int count = clang_Cursor_getNumArguments(call.cursor);
    parts.reserve(std::max(count, 0) + 1);
    for (int i = 0; i < count; ++i) parts.push_back(clang_Cursor_getArgument(call.cursor, i));
    const CXCursorKind kind = call.declaration.kind;
    if (kind != CXCursor_CXXMethod && kind != CXCursor_ConversionFunction) return parts;
    if (clang_CXXMethod_isStatic(call.declaration) != 0) return parts;
    // An operator has its object among the arguments; any other method, under its name.
    call.hasObject = count > clang_Cursor_getNumArguments(call.declaration);
    if (call.hasObject) return parts;
    const std::vector<CXCursor> children = getCursorChildren(call.cursor);
    if (children.empty()) return parts;
    for (const CXCursor object : getCursorChildren(children[0]))
      if (isCode(object)) {
        parts.insert(parts.begin(), object);
        call.hasObject = true;
        break;
      }
    return parts;
  }

  static std::vector<CXCursor> getChildCursors(AstNode& node) {
    if (node.is(CXCursor_CallExpr)) return getCallChildren(node);
    if (node.is(CXCursor_LambdaExpr)) return {};
    if (node.is(CXCursor_VarDecl)) {
      const CXCursor initial = clang_Cursor_getVarDeclInitializer(node.cursor);
      return clang_Cursor_isNull(initial) != 0 ? std::vector<CXCursor>{} : std::vector{initial};
    }
    std::vector<CXCursor> parts = getCursorChildren(node.cursor);
    std::erase_if(parts, [](CXCursor part) { return !isCode(part); });
    return parts;
  }

  // libclang leaves out the missing parts of a `for` without saying which they are.
  void insertMissingForClauses(AstNode& loop) const {
    const auto [tokens, keyword, directive] =
        unit_.findSpellingToken(clang_getCursorLocation(loop.cursor));
    const std::size_t close = findClosingBracket(tokens, keyword + 1);
    std::size_t part = 0;
    for (std::size_t i = keyword + 2; i <= close && i < tokens.size(); ++i) {
      if (tokens[i] != ";" && i != close) continue;
      if ((tokens[i - 1] == ";" || i == keyword + 2) && part < loop.children.size())
        loop.children.insert(loop.children.begin() + static_cast<std::ptrdiff_t>(part), AstNode{});
      ++part;
    }
    if (part != 3 || loop.children.size() != 4)
      throw InputError(translateMessage("syntax.loop-header"),
                       translateMessage("syntax.loop-header-hint"), loop.range);
  }

  const TranslationUnit& unit_;
  int depth_ = 0;
};

} // namespace

bool AstNode::isLoop() const {
  return is(CXCursor_ForStmt) || is(CXCursor_WhileStmt) || is(CXCursor_DoStmt) ||
         is(CXCursor_CXXForRangeStmt);
}

bool AstNode::isJump() const {
  return is(CXCursor_BreakStmt) || is(CXCursor_ContinueStmt) || is(CXCursor_ReturnStmt);
}

bool AstNode::isAssignment() const {
  return is(CXCursor_CompoundAssignOperator) || (is(CXCursor_BinaryOperator) && name == "=") ||
         (is(CXCursor_UnaryOperator) && (name.ends_with("++") || name.ends_with("--")));
}

bool AstNode::isRepaired() const {
  return type.clangType.kind == CXType_Dependent ||
         type.clangType.kind == CXType_DependentSizedArray ||
         clang_isInvalidDeclaration(declaration) != 0;
}

const AstNode& AstNode::ignoreParenImpCasts() const {
  const bool isWrapper =
      (is(CXCursor_ParenExpr) || is(CXCursor_UnexposedExpr)) && children.size() == 1;
  return isWrapper ? children[0].ignoreParenImpCasts() : *this;
}

bool AstNode::containsNodeIf(const std::function<bool(const AstNode&)>& predicate) const {
  if (predicate(*this)) return true;
  for (const AstNode& child : children)
    if (child.containsNodeIf(predicate)) return true;
  return false;
}

void AstNode::forEachDescendant(const std::function<void(const AstNode&)>& visit) const {
  visit(*this);
  for (const AstNode& child : children) child.forEachDescendant(visit);
}

AstNode readAst(const TranslationUnit& unit, CXCursor cursor) {
  return AstReader(unit).read(cursor);
}

std::vector<AstNode> readExtents(const TranslationUnit& unit, CXCursor declaration) {
  const CXCursor initial = clang_Cursor_getVarDeclInitializer(declaration);
  std::vector<AstNode> extents;
  for (const CXCursor child : getCursorChildren(declaration)) {
    if (child.kind == CXCursor_TypeRef) {
      const CXCursor alias = clang_getCursorReferenced(child);
      if (alias.kind != CXCursor_TypedefDecl && alias.kind != CXCursor_TypeAliasDecl) continue;
      if (!isFromLibrary(alias) && extents.empty()) extents = readExtents(unit, alias);
    } else if (clang_isExpression(child.kind) != 0 && !CursorEqual{}(child, initial)) {
      AstNode extent = readAst(unit, child);
      if (extent.type.is(SourceType::Kind::Integer))
        extents.insert(extents.begin(), std::move(extent));
    }
  }
  return extents;
}

bool hasAnnotation(CXCursor declaration, std::string_view annotation) {
  return clang_Cursor_hasAttrs(declaration) != 0 &&
         std::ranges::any_of(getCursorChildren(declaration), [&](CXCursor child) {
           return child.kind == CXCursor_AnnotateAttr && getCursorName(child) == annotation;
         });
}

std::optional<std::int64_t> evaluateIntegerConstant(CXCursor expression) {
  CXEvalResult result = clang_Cursor_Evaluate(expression);
  if (result == nullptr) return std::nullopt;
  std::optional<std::int64_t> value;
  if (clang_EvalResult_getKind(result) == CXEval_Int) {
    value = clang_EvalResult_getAsLongLong(result);
  } else if (clang_EvalResult_getKind(result) == CXEval_Float) {
    const double real = clang_EvalResult_getAsDouble(result);
    if (std::abs(real) < 0x1p53 && real == std::trunc(real))
      value = static_cast<std::int64_t>(real);
  }
  clang_EvalResult_dispose(result);
  return value;
}

} // namespace rafter::frontend
