#include "core/frontend/region_driver.h"

#include "core/base/join.h"
#include "core/base/message.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace rafter::frontend {
namespace {

std::string spellCanonicalType(CXType type) {
  return takeClangString(clang_getTypeSpelling(clang_getCanonicalType(type)));
}

std::string formatDeclarator(const std::string& type, const std::string& name) {
  return type.contains('(') ? std::format("__typeof__({}) {}", type, name) : type + " " + name;
}

// Keeps the line breaks, and the directives other than #pragma. `keepsLastPragmas` also keeps the
// pragmas that no code follows.
std::string eraseCode(std::string_view text, bool keepsLastPragmas) {
  const std::vector<Token> tokens = tokenize(text);
  std::string erased(text);
  std::ranges::replace_if(erased, [](char character) { return character != '\n'; }, ' ');
  for (const Token& token : std::views::reverse(tokens)) {
    const bool isDirective = token.kind == Token::Kind::Directive;
    keepsLastPragmas &= isDirective;
    if (isDirective && (keepsLastPragmas || !token.isDirective("pragma")))
      erased.replace(token.offset, token.end() - token.offset,
                     text.substr(token.offset, token.end() - token.offset));
  }
  return erased;
}

class RegionDriverBuilder {
public:
  RegionDriverBuilder(ProgramInfo& program, const FunctionInfo& function,
                      const ExtractedRegion& region, LoopNest& nest)
      : program_(program), function_(function), region_(region), nest_(nest),
        text_(nest.wrappedSource) {}

  void build() {
    const std::vector<AstNode>& statements = region_.function.body.children;
    if (function_.isDeviceKernel || !nest_.gridAxes.empty())
      reject(translateMessage("region.device-kernel"),
             translateMessage("region.device-kernel-hint"));
    if (region_.function.body.containsNodeIf([](const AstNode& x) {
          return x.is(CXCursor_CXXThisExpr) || (x.is(CXCursor_MemberRefExpr) && x.children.empty());
        }))
      reject(translateMessage("region.object-members"),
             translateMessage("region.object-members-hint"));
    body_ = getSpan(function_.body);
    const int begin = getSpan(statements.front()).begin;
    int end = getSpan(statements.back()).end;
    if (const std::size_t next = text_.find_first_not_of(" \t\r\n", end); text_[next] == ';')
      end = static_cast<int>(next) + 1;

    for (std::size_t i = 0; i < region_.function.parameters.size(); ++i)
      declareParameter(region_.function.parameters[i], nest_.parameters.at(i));
    for (const CXCursor variable : region_.staticLocals) addParameter(variable);
    for (const AstNode& constant : region_.constants) addConstant(constant);
    for (const AstNode& setup : region_.function.setup) addSetupStatement(setup);
    keepTypeDeclarations(function_.body, begin);
    emitEdits(begin, end);
    eraseUnneededFunctions();
    nest_.callee = formatScopePrefix() + "rafter_region";
    nest_.returnsValue = false;
    nest_.bodyEnd = end;
  }

private:
  // Text that stays in place, or an insertion if the span is empty.
  struct KeptText {
    TextSpan span;
    std::string prefix;
    std::string suffix;
  };

  [[noreturn]] void reject(const std::string& reason, const std::string& hint) const {
    const LineRange lines = nest_.lines.value_or(LineRange{});
    throw InputError(translateMessage("region.not-runnable", {{"first", lines.first},
                                                              {"last", lines.last},
                                                              {"function", function_.name},
                                                              {"reason", reason}}),
                     hint);
  }

  TextSpan getSpan(const AstNode& node) const {
    const auto span = program_.unit().findTextSpan(clang_getCursorExtent(node.cursor));
    if (!span || !span->header.empty())
      reject(translateMessage("region.generated-code"), translateMessage("region.function-hint"));
    return *span;
  }

  std::string getText(const AstNode& node) const {
    const TextSpan span = getSpan(node);
    return text_.substr(span.begin, span.end - span.begin);
  }

  Array* findArray(const std::string& name) const {
    const auto found = std::ranges::find(nest_.arrays, name, &Array::name);
    return found == nest_.arrays.end() ? nullptr : &*found;
  }

  bool isOperandOfSizeof(CXCursor variable) const {
    const auto containsSizeof = [&](const AstNode& root) {
      return root.containsNodeIf([&](const AstNode& x) {
        return x.is(CXCursor_UnaryExpr) && x.children.size() == 1 &&
               x[0].ignoreParenImpCasts().is(CXCursor_DeclRefExpr) &&
               CursorEqual{}(x[0].ignoreParenImpCasts().declaration, variable);
      });
    };
    return containsSizeof(region_.function.body) ||
           std::ranges::any_of(region_.constants, containsSizeof) ||
           std::ranges::any_of(region_.function.setup, containsSizeof);
  }

  // The extents are copied from the source, since the run may change the sizes in them.
  void declareArrayPointer(CXCursor variable, Parameter& parameter) {
    CXType element =
        clang_getCanonicalType(clang_getNonReferenceType(clang_getCursorType(variable)));
    const bool isPointer = element.kind == CXType_Pointer;
    if (!isPointer && variable.kind == CXCursor_VarDecl && isOperandOfSizeof(variable))
      reject(translateMessage("region.sizeof-array", {{"array", parameter.name}}),
             translateMessage("region.sizeof-array-hint"));
    element = isPointer ? clang_getPointeeType(element) : clang_getArrayElementType(element);
    std::string type = spellCanonicalType(element);
    const auto innerRank = static_cast<std::size_t>(std::ranges::count(type, '['));
    const std::vector<AstNode>& extents = program_.getDeclaredExtents(variable);
    if (extents.size() >= innerRank) {
      type.resize(std::min(type.find('['), type.size()));
      for (const AstNode& extent : std::span(extents).last(innerRank))
        type += std::format("[{}]", getText(extent));
    }
    Array* array = findArray(parameter.name);
    if (array != nullptr && array->storageKind == Array::StorageKind::Inline)
      array->storageKind = Array::StorageKind::Pointer;
    const int offset = variable.kind == CXCursor_ParmDecl
                           ? body_.begin + 1
                           : getSpan(program_.getVariableNode(variable)).end;
    keptTexts_.push_back(
        {{.begin = offset, .end = offset},
         std::format(" __typeof__({0}) *{1} {2} = (__typeof__({0}) *)rafter_{2};", type,
                     array != nullptr && !array->mayAlias ? "__restrict" : "", parameter.name)});
    parameter.type = "void *";
    declarators_.push_back("void *rafter_" + parameter.name);
  }

  void declareParameter(CXCursor variable, Parameter& parameter) {
    const SourceType type = SourceType::fromClang(clang_getCursorType(variable));
    if (parameter.type.contains('[') && !parameter.type.contains('<'))
      return declareArrayPointer(variable, parameter);
    const bool isPointer = type.is(SourceType::Kind::Pointer);
    if (parameter.type.contains("array<")) // with its length as it is written
      parameter.type = takeClangString(clang_getTypeSpelling(clang_getCursorType(variable)));
    if (program_.unit().getLanguage() == Language::Cpp && !type.isNumber() && !isPointer &&
        !type.isReference)
      parameter.type += " &";
    const bool isRestricted =
        isPointer && !type.isReference && region_.allocatedNames.contains(parameter.name);
    declarators_.push_back(
        formatDeclarator(parameter.type, (isRestricted ? "__restrict " : "") + parameter.name));
    if (type.is(SourceType::Kind::Integer) && !type.isReference && !parameter.name.empty())
      integerNames_.push_back(parameter.name);
  }

  void addParameter(CXCursor variable) {
    Parameter parameter{getCursorName(variable), spellCanonicalType(clang_getCursorType(variable))};
    if (const Array* array = findArray(parameter.name))
      parameter.array = static_cast<int>(array - nest_.arrays.data());
    declareParameter(variable, parameter);
    nest_.parameters.push_back(std::move(parameter));
  }

  // An integer that the program reads from its user is passed in.
  void addConstant(const AstNode& variable) {
    const auto size = std::ranges::find(nest_.sizes, variable.name, &Size::name);
    const bool isSize = size != nest_.sizes.end() && !size->accessPath.ends_with(')');
    const bool isInput = variable[0].containsNodeIf([](const AstNode& x) {
      return x.is(CXCursor_CallExpr) && isInWordList(x.name, "atoi atol stoi stol strtol");
    });
    if (isSize ? size->definition.has_value() : !isInput) return addDefinition(variable);
    if (isSize) size->accessPath = variable.name;
    addParameter(variable.cursor);
  }

  // The lines run as MPI's rank 0, of as many ranks as they were counted for.
  void addSetupStatement(const AstNode& statement) {
    if (clang_Cursor_isNull(statement.cursor) != 0) {
      if (!statement[0].children.empty()) addDefinition(statement[0]);
    } else if (statement.name == "MPI_Comm_size") {
      const CXCursor variable = statement[1][0].declaration;
      const auto size = std::ranges::find(nest_.sizes, "mpi_ranks", &Size::name);
      if (size != nest_.sizes.end()) size->accessPath = getCursorName(variable);
      addParameter(variable);
    } else if (statement.name == "MPI_Comm_rank") {
      const int offset = getSpan(statement).begin;
      keptTexts_.push_back(
          {{.begin = offset, .end = offset},
           std::format(" int {} = 0;", getCursorName(statement[1][0].declaration))});
    } else {
      keptTexts_.push_back({getSpan(statement), " ", ";"});
    }
  }

  // A constructor is not counted, so a vector is passed in, and any other object is built once.
  void addDefinition(const AstNode& variable) {
    const AstNode& value = variable[0];
    const bool isConstructed = value.ignoreParenImpCasts().declaration.kind == CXCursor_Constructor;
    if (Array* array = findArray(variable.name);
        isConstructed && array != nullptr && variable.type.ownsElements()) {
      array->storageKind = Array::StorageKind::Container;
      return addParameter(variable.cursor);
    }
    const std::string type = spellCanonicalType(clang_getCursorType(variable.cursor));
    const std::string text = getText(value);
    const bool includesName = isConstructed && tokenize(text).at(0) == variable.name;
    const std::string name = includesName ? "" : variable.name + " = ";
    const bool isDeduced = variable.type.isReference || type.contains("lambda");
    const std::string declarator = isDeduced            ? "auto&& " + name
                                   : type.contains('[') ? formatRowPointer(variable) + name
                                                        : formatDeclarator(type, name);
    keptTexts_.push_back({getSpan(value), (isConstructed ? " static " : " ") + declarator, ";"});
    nest_.outerLocals.push_back(variable.name);
  }

  std::string formatRowPointer(const AstNode& variable) const {
    std::string type = spellCanonicalType(clang_getCursorType(variable.cursor));
    const std::vector<AstNode>& extents = program_.getDeclaredExtents(variable.cursor);
    if (!extents.empty()) type.resize(type.find('['));
    for (const AstNode& extent : extents) type += std::format("[{}]", getText(extent));
    return std::format("__typeof__({}) ", type);
  }

  void keepTypeDeclarations(const AstNode& node, int regionBegin) {
    const auto span = program_.unit().findTextSpan(clang_getCursorExtent(node.cursor));
    if (!span || span->begin >= regionBegin) return;
    if (span->end > regionBegin)
      for (const AstNode& child : node.children) keepTypeDeclarations(child, regionBegin);
    if (node.is(CXCursor_DeclStmt) && !program_.containsError(node) &&
        !std::ranges::contains(getCursorChildren(node.cursor), CXCursor_VarDecl, &CXCursor::kind))
      keptTexts_.push_back({*span});
  }

  std::string formatTemplateArguments() const {
    const CXCursor cursor = function_.cursor;
    std::string text;
    unsigned index = 0;
    if (clang_Cursor_getNumTemplateArguments(cursor) <= 0) return text;
    for (const CXCursor child : getCursorChildren(clang_getSpecializedCursorTemplate(cursor))) {
      if (child.kind == CXCursor_TemplateTypeParameter)
        text +=
            std::format("using {} = {}; ", getCursorName(child),
                        spellCanonicalType(clang_Cursor_getTemplateArgumentType(cursor, index++)));
      if (child.kind == CXCursor_NonTypeTemplateParameter)
        text += std::format("constexpr {} {} = {}; ",
                            spellCanonicalType(clang_getCursorType(child)), getCursorName(child),
                            clang_Cursor_getTemplateArgumentValue(cursor, index++));
    }
    return text;
  }

  std::string formatScopePrefix() const {
    std::string prefix;
    for (CXCursor scope = clang_getCursorLexicalParent(function_.cursor);
         clang_isDeclaration(scope.kind) != 0; scope = clang_getCursorLexicalParent(scope))
      if (clang_Cursor_isAnonymous(scope) == 0 && !getCursorName(scope).empty())
        prefix.insert(0, getCursorName(scope) + "::");
    return prefix;
  }

  void addErasure(int begin, int end, const std::string& prefix, const std::string& suffix,
                  bool keepsLastPragmas = false) {
    const std::string erased =
        eraseCode(std::string_view(text_).substr(begin, end - begin), keepsLastPragmas);
    nest_.driver.edits.push_back({{.begin = begin, .end = end}, prefix + erased + suffix});
  }

  // A loop under `omp for` gets a parallel region in place of the one around it.
  void emitEdits(int begin, int end) {
    const CXCursorKind parent = clang_getCursorLexicalParent(function_.cursor).kind;
    const bool isInClass = parent == CXCursor_ClassDecl || parent == CXCursor_StructDecl;
    std::string pending = std::format(
        "{{ __builtin_trap(); }} {}static void rafter_region({}) {{ {}",
        isInClass ? "public: " : "", join(declarators_, ", "), formatTemplateArguments());
    std::ranges::stable_sort(keptTexts_, {}, [](const KeptText& x) { return x.span.begin; });
    int position = body_.begin;
    for (const KeptText& kept : keptTexts_) {
      if (kept.span.begin < position || kept.span.end > begin)
        reject(translateMessage("region.macro-variables"),
               translateMessage("region.function-hint"));
      addErasure(position, kept.span.begin, pending, kept.prefix);
      position = kept.span.end;
      pending = kept.suffix;
    }
    const std::string code =
        eraseCode(std::string_view(text_).substr(position, begin - position), true) +
        text_.substr(begin, end - begin);
    const bool needsTeam = code.contains("omp for") && !code.contains("omp parallel");
    if (needsTeam)
      pending += std::format(
          " _Pragma(\"omp parallel{}\") {{",
          integerNames_.empty() ? "" : std::format(" firstprivate({})", join(integerNames_, ", ")));
    addErasure(position, begin, pending, "", true);
    addErasure(end, body_.end, needsTeam ? "}" : "", "}");
  }

  // Their errors, such as calls into a library that is not installed, do not stop the run.
  void eraseUnneededFunctions() {
    for (const FunctionInfo* other : program_.functions()) {
      if (!other->body.children.empty() && !program_.containsError(other->body)) continue;
      const auto span = program_.unit().findTextSpan(clang_getCursorExtent(other->body.cursor));
      if (span && span->header.empty() && text_[span->begin] == '{' && other->name != "setup" &&
          (span->end <= body_.begin || span->begin >= body_.end))
        addErasure(span->begin, span->end, "{", "}");
    }
  }

  ProgramInfo& program_;
  const FunctionInfo& function_;
  const ExtractedRegion& region_;
  LoopNest& nest_;
  const std::string& text_;
  TextSpan body_;
  std::vector<std::string> declarators_, integerNames_;
  std::vector<KeptText> keptTexts_;
};

} // namespace

void addRegionDriver(ProgramInfo& program, const FunctionInfo& function,
                     const ExtractedRegion& region, LoopNest& nest) {
  try {
    RegionDriverBuilder(program, function, region, nest).build();
  } catch (const InputError& error) {
    nest.driver = {.rejection = error.diagnostic()};
  }
}

} // namespace rafter::frontend
