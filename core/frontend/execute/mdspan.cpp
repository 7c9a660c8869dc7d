#include "core/frontend/execute/mdspan.h"

#include "core/base/message.h"
#include "core/frontend/execute/ranges.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <ranges>

namespace rafter::frontend {
namespace {

bool isMappingType(const SourceType& type) {
  return isInWordList(type.getLibraryName(), "mdspan extents mapping");
}

SourceType getTemplateArgument(const SourceType& type, unsigned index) {
  return SourceType::fromClang(clang_Type_getTemplateArgumentAsType(type.clangType, index));
}

// Returns "layout_right", for example, and "" for std::extents.
std::string getLayoutName(const SourceType& type) {
  if (type.getLibraryName() == "extents") return {};
  if (type.getLibraryName() == "mapping")
    return getCursorName(clang_getCursorSemanticParent(clang_getTypeDeclaration(type.clangType)));
  const bool hasDefaultAccessor =
      getTemplateArgument(type, 3).getLibraryName() == "default_accessor";
  const SourceType layout = getTemplateArgument(type, 2);
  return hasDefaultAccessor ? getCursorName(clang_getTypeDeclaration(layout.clangType))
                            : translateMessage("mdspan.custom-accessor");
}

// Returns the dimension of the kernel's Array, whose last dimension is contiguous.
std::size_t getArrayDimension(const SymbolicView& mapping, int dimension) {
  return mapping.isColumnMajor ? mapping.rank - 1 - dimension : dimension;
}

} // namespace

// libclang gives the values of a parameter pack only in the spelling: "std::extents<int, 3, 4>".
Extents Mdspans::getStaticExtents(const SourceType& type) {
  const std::string name = type.getLibraryName();
  const std::string spelling =
      (name == "extents" ? type : getTemplateArgument(type, name == "mdspan" ? 1 : 0))
          .getSpelling();
  Extents extents;
  for (auto at = spelling.find(", "); at != std::string::npos; at = spelling.find(", ", at + 1)) {
    std::int64_t extent = 0; // std::dynamic_extent is out of range
    const auto [end, error] =
        std::from_chars(spelling.data() + at + 2, spelling.data() + spelling.size(), extent);
    extents.push_back(error == std::errc{} ? std::optional(makeConstant(extent)) : std::nullopt);
    executor_.builder_.usesLayout |= extents.back().has_value();
  }
  return extents;
}

// `arguments` are integers, or one std::array of them that is written with braces.
std::vector<Expr> Mdspans::evaluateIntegers(std::span<const AstNode> arguments) {
  std::vector<Expr> integers;
  for (const AstNode& argument : arguments) {
    const AstNode& inner = ignoreCopies(argument);
    const AstNode* initializer = inner.is(CXCursor_DeclRefExpr) && !inner.type.isNumber() &&
                                         clang_isConstQualifiedType(inner.type.clangType) != 0
                                     ? executor_.program_.findSingleAssignedValue(inner.declaration)
                                     : nullptr;
    if (argument.type.is(SourceType::Kind::Integer))
      integers.push_back(executor_.evaluateInteger(argument));
    else if (inner.is(CXCursor_InitListExpr) || inner.is(CXCursor_CXXFunctionalCastExpr))
      integers.append_range(evaluateIntegers(inner.children));
    else if (initializer != nullptr && !initializer->containsNodeIf([&](const AstNode& x) {
               return x.is(CXCursor_DeclRefExpr) &&
                      executor_.program_.isEverModified(x.declaration);
             }))
      integers.append_range(evaluateIntegers(std::span(initializer, 1)));
    else
      executor_.reject(
          argument,
          translateMessage("mdspan.unresolved-integers",
                           {{"argument", executor_.quoteSource(argument)}}),
          translateMessage("mdspan.unresolved-integers-hint", {{"example", "std::array{...}"}}));
  }
  return integers;
}

SymbolicValue Mdspans::evaluateMapping(const AstNode& node) {
  SymbolicValue value = node.type.clangType.kind == CXType_Pointer
                            ? executor_.memory_.read(executor_.memory_.dereference(
                                  executor_.evaluateRvalue(node), node.type.getElementType()))
                            : executor_.evaluateRvalue(node);
  if (!value.view || value.view->kind != SymbolicView::Kind::Mapping)
    executor_.reject(
        node, translateMessage("mdspan.unresolved", {{"mdspan", executor_.quoteSource(node)}}),
        translateMessage("mdspan.unresolved-hint"));
  return value;
}

SymbolicView Mdspans::constructMapping(const AstNode& constructor,
                                       std::span<const AstNode> arguments) {
  const Extents declared = getStaticExtents(constructor.type);
  const std::string layout = getLayoutName(constructor.type);
  if (!layout.empty() && !isInWordList(layout, "layout_right layout_left layout_stride"))
    executor_.reject(constructor,
                     translateMessage("mdspan.unsupported-layout", {{"layout", layout}}),
                     translateMessage("mdspan.unsupported-layout-hint"));
  SymbolicView mapping{.kind = SymbolicView::Kind::Mapping,
                       .rank = static_cast<int>(declared.size()),
                       .isColumnMajor = layout == "layout_left"};
  if (!arguments.empty() && isMappingType(arguments[0].type)) {
    const SymbolicView source = *evaluateMapping(arguments[0]).view;
    mapping.extents = source.extents;
    if (!layout.empty()) mapping.strides = source.strides;
    if (layout == "layout_stride" && source.strides.empty())
      mapping.strides = evaluateIntegers(arguments.subspan(1));
  } else { // either all extents, or only the dynamic ones
    const std::vector<Expr> given = evaluateIntegers(arguments);
    auto next = given.begin();
    for (const auto& extent : declared) {
      const bool isGiven = next != given.end() && (!extent || given.size() == declared.size());
      mapping.extents.push_back(isGiven ? *next++ : extent.value_or(makeConstant(0)));
    }
  }
  if (layout.empty() || std::ssize(mapping.strides) == mapping.rank) return mapping;
  mapping.strides.resize(mapping.rank);
  Expr stride = makeConstant(1);
  for (int i = mapping.rank - 1; i >= 0; --i) {
    const std::size_t dimension = getArrayDimension(mapping, i);
    mapping.strides[dimension] = stride;
    stride = stride * mapping.extents.at(dimension);
  }
  return mapping;
}

SymbolicValue Mdspans::evaluateConstructor(const AstNode& constructor) {
  const std::span arguments(constructor.children);
  if (constructor.type.getLibraryName() != "mdspan")
    return makeViewValue(constructMapping(constructor, arguments));
  if (arguments.empty()) return {};
  if (isMappingType(arguments[0].type)) return evaluateMapping(arguments[0]);
  SymbolicValue mdspan = executor_.evaluateRvalue(arguments[0]);
  if (!mdspan.isInArray())
    executor_.reject(arguments[0],
                     translateMessage("mdspan.unresolved-pointer",
                                      {{"pointer", executor_.quoteSource(arguments[0])}}),
                     translateMessage("mdspan.unresolved-pointer-hint"));
  mdspan.view =
      std::make_shared<const SymbolicView>(constructMapping(constructor, arguments.subspan(1)));
  return mdspan;
}

SymbolicValue Mdspans::createParameter(const std::string& name, const SourceType& type) {
  const std::string layout = getLayoutName(type);
  Extents extents = getStaticExtents(type);
  if (!isInWordList(layout, "layout_right layout_left") || extents.empty())
    executor_.builder_.reject(
        translateMessage("mdspan.unknown-strides", {{"name", name}, {"layout", layout}}),
        translateMessage("mdspan.unknown-strides-hint"));
  const SymbolicView mapping{.kind = SymbolicView::Kind::Mapping,
                             .rank = static_cast<int>(extents.size()),
                             .isParameter = true,
                             .isColumnMajor = layout == "layout_left"};
  if (mapping.isColumnMajor) std::ranges::reverse(extents);
  SymbolicValue mdspan = executor_.memory_.createArray(
      name, SourceType::makeArray(getTemplateArgument(type, 0), mapping.rank), std::move(extents),
      Array::StorageKind::Container);
  executor_.builder_.nest.arrays.back().mayAlias = true;
  mdspan.view = std::make_shared<const SymbolicView>(mapping);
  return mdspan;
}

// A dynamic extent of a parameter becomes a size when the kernel first reads it.
Expr Mdspans::getExtent(const SymbolicValue& mdspan, int dimension) {
  const SymbolicView& mapping = *mdspan.view;
  if (!mapping.isParameter) return mapping.extents.at(dimension);
  Array& array = executor_.builder_.nest.arrays.at(mdspan.address.array);
  auto& extent = array.extents.at(getArrayDimension(mapping, dimension));
  const std::string suffix = mapping.rank == 1  ? "size"
                             : mapping.rank > 2 ? std::format("extent{}", dimension)
                             : dimension == 0   ? "rows"
                                                : "columns";
  if (!extent)
    extent = executor_.builder_.getOrAddSize(
        {.name = std::format("{}_{}", array.name, suffix),
         .accessPath = std::format("{}.extent({})", array.name, dimension)});
  return *extent;
}

Expr Mdspans::getStride(const SymbolicValue& mdspan, int dimension) {
  const SymbolicView& mapping = *mdspan.view;
  if (!mapping.isParameter) return mapping.strides.at(dimension);
  Expr stride = makeConstant(1);
  for (int other = 0; other < mapping.rank; ++other)
    if (getArrayDimension(mapping, other) > getArrayDimension(mapping, dimension))
      stride = stride * getExtent(mdspan, other);
  return stride;
}

int Mdspans::evaluateDimension(const AstNode& argument, int rank) {
  const auto dimension = getConstantValue(executor_.evaluateInteger(argument));
  if (!dimension || *dimension < 0 || *dimension >= rank)
    executor_.reject(argument, translateMessage("mdspan.dimension", {{"rank", rank}}),
                     translateMessage("mdspan.dimension-hint"));
  return static_cast<int>(*dimension);
}

Lvalue Mdspans::getElement(const AstNode& call, const SymbolicValue& mdspan) {
  const SymbolicView& mapping = *mdspan.view;
  const std::vector<Expr> indices = evaluateIntegers(std::span(call.children).subspan(1));
  executor_.enterNode(call);
  if (mapping.isParameter) {
    Lvalue element = executor_.memory_.dereference(mdspan, call.type);
    std::vector<Expr>& subscripts = element.address.subscripts;
    subscripts.resize(mapping.rank, makeConstant(0));
    for (int dimension = 0; dimension < mapping.rank; ++dimension) {
      Expr& subscript = subscripts[getArrayDimension(mapping, dimension)];
      subscript = subscript + indices.at(dimension);
    }
    return executor_.attachSourceText(element, call);
  }
  Expr offset = makeConstant(0);
  for (int dimension = 0; dimension < mapping.rank; ++dimension)
    offset = offset + indices.at(dimension) * mapping.strides[dimension];
  return executor_.attachSourceText(executor_.memory_.getElementLvalue(mdspan, call.type, offset),
                                    call);
}

std::optional<SymbolicExecutor::EvalResult> Mdspans::evaluateCall(const AstNode& call) {
  const std::string& name = call.name;
  if (call.declaration.kind == CXCursor_Constructor)
    return isMappingType(call.type) ? std::optional(evaluateConstructor(call)) : std::nullopt;
  if (call.declaration.kind != CXCursor_CXXMethod ||
      !isMappingType(SourceType::fromClang(
          clang_getCursorType(clang_getCursorSemanticParent(call.declaration)))))
    return std::nullopt;
  if (const auto folded = call.hasObject ? std::nullopt : evaluateIntegerConstant(call.cursor))
    return SymbolicValue::makeLiteral(makeConstant(*folded)); // rank(), static_extent(r)
  if (name == "operator=") {
    SymbolicValue value = evaluateMapping(call[1]);
    executor_.memory_.write(executor_.evaluateAssignmentTarget(call[0]), value);
    return value;
  }
  if (!call.hasObject ||
      !isInWordList(name, "operator[] extent stride size empty extents mapping data_handle"))
    executor_.reject(call, translateMessage("mdspan.member", {{"name", name}}),
                     translateMessage("mdspan.member-hint"));
  const SymbolicValue mdspan = evaluateMapping(call[0]);
  const int rank = mdspan.view->rank;
  if (name == "operator[]") return getElement(call, mdspan);
  if (name == "extent")
    return SymbolicValue::makeInteger(getExtent(mdspan, evaluateDimension(call[1], rank)));
  if (name == "stride")
    return SymbolicValue::makeInteger(getStride(mdspan, evaluateDimension(call[1], rank)));
  SymbolicView mapping{.kind = SymbolicView::Kind::Mapping, .rank = rank};
  Expr size = makeConstant(1);
  for (int dimension = 0; dimension < rank; ++dimension) {
    mapping.extents.push_back(getExtent(mdspan, dimension));
    size = size * mapping.extents.back();
    if (name == "mapping") mapping.strides.push_back(getStride(mdspan, dimension));
  }
  if (name == "size") return SymbolicValue::makeInteger(size);
  if (name == "empty")
    return SymbolicValue::makeInteger(makeExpr(Op::Equal, {size, makeConstant(0)}));
  if (name != "data_handle") return makeViewValue(std::move(mapping));
  return executor_.memory_.castPointer(SymbolicValue::makePointer(mdspan.address),
                                       call.type.getElementType());
}

} // namespace rafter::frontend
