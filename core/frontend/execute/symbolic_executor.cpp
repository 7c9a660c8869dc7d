#include "core/frontend/execute/symbolic_executor.h"

#include "core/base/message.h"
#include "core/frontend/execute/mdspan.h"
#include "core/frontend/instrumentation_sites.h"
#include "core/frontend/nest/dead_code_elimination.h"

#include <algorithm>
#include <format>

namespace rafter::frontend {

SymbolicExecutor::SymbolicExecutor(ProgramInfo& program, const TranslationSettings& settings)
    : program_(program), settings_(settings),
      builder_(settings.explicitSizes, settings.callSiteSizes), arithmetic_(builder_),
      variables_(builder_, arithmetic_),
      memory_(builder_, variables_, arithmetic_,
              [this](CXCursor declaration, const SourceType& type) {
                return evaluateExtents(declaration, type);
              }),
      loops_(builder_, variables_, memory_), grid_(builder_, settings.launch) {
  builder_.isBareLoop = settings.isBareLoop;
  variables_.dataSizes = settings.dataSizes;
  frames_.emplace_back();
}

void SymbolicExecutor::enterNode(const AstNode& node) {
  constexpr int maxSteps = 3'000'000;
  if (node.range.line > 0) builder_.currentRange = node.range;
  if (++steps_ > maxSteps)
    reject(node, translateMessage("c.too-large", {{"limit", maxSteps}}),
           translateMessage("nest.too-large-hint"));
}

std::string SymbolicExecutor::quoteSource(const AstNode& node) const {
  const std::string_view text = program_.unit().getSourceText(node.range);
  if (text.empty()) return translateMessage("c.header-expression");
  const std::string shown = std::format("{:.60}", text.substr(0, text.find_first_of("\r\n")));
  return std::format("`{}{}`", shown, shown.size() < text.size() ? "…" : "");
}

void SymbolicExecutor::reject(const AstNode& node, const std::string& message,
                              const std::string& hint) {
  if (node.range.line > 0) builder_.currentRange = node.range;
  builder_.reject(message, hint);
}

void SymbolicExecutor::addKernelParameter(CXCursor parameter) {
  const std::string name = getCursorName(parameter);
  const SourceType type = SourceType::fromClang(clang_getCursorType(parameter));
  Parameter parameterInfo{name, takeClangString(clang_getTypeSpelling(
                                    clang_getCanonicalType(clang_getCursorType(parameter))))};
  const Lvalue lvalue = memory_.declareVariable({.name = name, .type = type, .isExternal = true});
  const int slot = lvalue.address.slot;
  if (type.hasElements()) {
    memory_.bindArrayStorage(slot, parameter);
    parameterInfo.array = variables_[slot].initial.address.array;
  } else if (type.getLibraryName() == "mdspan") {
    variables_[slot].initial = Mdspans(*this).createParameter(name, type);
    parameterInfo.array = variables_[slot].initial.address.array;
  } else if (name == "argc" && settings_.isWholeProgram) {
    variables_[slot].initial = SymbolicValue::makeInteger(makeConstant(1));
  } else if (type.is(SourceType::Kind::Integer)) {
    const Expr size =
        builder_.getOrAddSize({.name = name, .maxValue = type.getMaxValue(), .accessPath = name});
    parameterInfo.size = static_cast<int>(size.value);
    // A size is never negative, so a negative stride or offset is built in.
    const bool isNegative = builder_.evaluateWithSourceSizes(size).value_or(0) < 0;
    variables_[slot].initial = SymbolicValue::makeInteger(
        isNegative ? makeConstant(*builder_.evaluateWithSourceSizes(size)) : size);
  }
  bindings_[clang_getCanonicalCursor(parameter)] = lvalue;
  builder_.nest.parameters.push_back(std::move(parameterInfo));
}

// In f(N, a), where f declares double a[N][N], the parameter and the macro are one size.
void SymbolicExecutor::mergeCallSiteConstants() {
  LoopNest& nest = builder_.nest;
  for (Parameter& parameter : nest.parameters) {
    const auto passed = settings_.callSiteConstants.find(parameter.name);
    if (!parameter.size || passed == settings_.callSiteConstants.end() ||
        builder_.hasExplicitValue(parameter.name))
      continue;
    const auto same = std::ranges::find(nest.sizes, passed->second, &Size::name);
    if (same == nest.sizes.end() || !same->definition ||
        same->value != nest.sizes[*parameter.size].value)
      continue;
    const Expr old = makeSymbol(Op::Size, *parameter.size);
    parameter.size = static_cast<int>(same - nest.sizes.begin());
    const auto merge = [&](Expr& expr) {
      expr = substitute(expr, old, makeSymbol(Op::Size, *parameter.size));
    };
    transformExprs(nest.body, merge);
    transformShapeExprs(nest, merge);
  }
}

std::optional<LoopNest> SymbolicExecutor::executeKernel(const FunctionInfo& kernel) {
  const SourceRange nameRange =
      program_.unit().toSourceRange(clang_Cursor_getSpellingNameRange(kernel.cursor, 0, 0));
  builder_.currentRange = nameRange;
  try {
    for (const CXCursor parameter : kernel.parameters) addKernelParameter(parameter);
    std::optional<Lvalue> self;
    if (kernel.cursor.kind == CXCursor_CXXMethod) {
      const CXType owner = clang_getCursorType(clang_getCursorSemanticParent(kernel.cursor));
      self = memory_.declareVariable({.type = SourceType::fromClang(owner), .isExternal = true});
    }
    kernel_ = &kernel;
    findExitJumps(kernel.body);
    if (kernel.isRegion) findUnknownCallBefore(kernel);
    executeFunction(kernel, {}, self);
    if (!grid_.wrapInWorkItemLoops(builder_.nest.body, nameRange)) return std::nullopt;
    if (kernel.isDeviceKernel && builder_.nest.gridAxes.empty())
      builder_.nest.gridAxes.emplace_back(); // a single work-item
    if (skippedCallError_ &&
        !(containsLoop(builder_.nest.body) && hasFlopsOrAccesses(builder_.nest.body)))
      throw InputError(*skippedCallError_);
    mergeCallSiteConstants();
    eliminateDeadCode(builder_.nest);
    assignInstrumentationSites(program_.unit(), builder_.flopAttribution, builder_.nest);
    for (Size& size : builder_.nest.sizes)
      size.requiresReparse |= builder_.usesLayout && size.definition.has_value();
  } catch (const InputError& inputError) {
    Diagnostic located = inputError.diagnostic();
    if (located.range.line == 0) located.range = builder_.currentRange;
    throw InputError(located);
  }
  return std::move(builder_.nest);
}

ArgumentValues SymbolicExecutor::evaluateArgument(const AstNode& argument) {
  ArgumentValues passed;
  auto& numbers = passed.values;
  const auto add = [&](const std::optional<Expr>& x) {
    numbers.push_back(x ? builder_.evaluateWithSourceSizes(*x) : std::nullopt);
  };
  try {
    const SymbolicValue value = evaluateRvalue(
        argument.type.is(SourceType::Kind::Container) ? argument.ignoreParenImpCasts() : argument);
    for (const SymbolicValue& part : value.fields) add(part.index);
    if (value.isSymbolic()) add(value.index);
    if (value.isSymbolic() && value.index->kind == Op::Size)
      passed.constantName = builder_.nest.sizes[value.index->value].name;
    if (value.isInArray())
      for (const auto& extent : builder_.nest.arrays[value.address.array].extents) add(extent);
  } catch (const InputError&) {
    numbers.clear(); // the size then gets a default, which is shown as such
  }
  return passed;
}

} // namespace rafter::frontend
