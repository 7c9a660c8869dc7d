#include "core/frontend/translate.h"

#include "core/base/locale.h"
#include "core/base/number_format.h"
#include "core/frontend/call_selection.h"
#include "core/frontend/execute/symbolic_executor.h"
#include "core/frontend/region_driver.h"

#include <algorithm>
#include <future>

namespace rafter::frontend {
namespace {

// Returns `function` and all its transitive callees, each once.
std::vector<const FunctionInfo*> findReachableFunctions(ProgramInfo& program,
                                                        const FunctionInfo& function) {
  std::vector<const FunctionInfo*> reached{&function};
  for (std::size_t i = 0; i < reached.size(); ++i)
    reached[i]->body.forEachDescendant([&](const AstNode& node) {
      const FunctionInfo* callee = program.findDefinition(node.declaration);
      if (callee != nullptr && std::ranges::count(reached, callee) == 0) reached.push_back(callee);
    });
  return reached;
}

ArgumentValues evaluateCallArgument(ProgramInfo& program, const AstNode& argument,
                                    const SizeOverrides& explicitSizes) {
  const TranslationSettings settings{.explicitSizes = explicitSizes};
  return SymbolicExecutor(program, settings).evaluateArgument(argument);
}

void readCallSiteSizes(ProgramInfo& program, const FunctionInfo& kernel,
                       TranslationSettings& settings) {
  for (const CXCursor parameter : kernel.parameters) {
    const SourceType type = SourceType::fromClang(clang_getCursorType(parameter));
    const bool isInteger = type.is(SourceType::Kind::Integer);
    const AstNode* argument = program.findArgument(parameter);
    if (argument == nullptr || !(isInteger || type.is(SourceType::Kind::Container))) continue;
    if (kernel.isRegion && program.isEverModified(parameter)) continue;
    const ArgumentValues argumentValues =
        evaluateCallArgument(program, *argument, settings.explicitSizes);
    std::string path = getCursorName(parameter);
    settings.callSiteConstants[path] = argumentValues.constantName;
    for (const auto number : argumentValues.values) {
      if (number) settings.callSiteSizes[isInteger ? path : path + ".size()"] = *number;
      path += "[0]";
    }
  }
}

// kernel<<<grid, block>>>(...) reaches Clang as $(grid, block), kernel(...).
void readLaunchConfiguration(ProgramInfo& program, const FunctionInfo& kernel,
                             const SizeOverrides& explicitSizes, LaunchConfig& launch) {
  const AstNode* shape = nullptr;
  for (const FunctionInfo* function : program.getAllDefinitions())
    function->body.forEachDescendant([&](const AstNode& node) {
      if (shape == nullptr && node.is(CXCursor_BinaryOperator) &&
          node[0].ignoreParenImpCasts().name == "$" &&
          &node[1].ignoreParenImpCasts() == program.getSelectedCall(kernel.cursor))
        shape = &node[0].ignoreParenImpCasts();
    });
  if (shape == nullptr || program.containsError(*shape)) return;
  const auto groups = evaluateCallArgument(program, (*shape)[0], explicitSizes).values,
             size = evaluateCallArgument(program, (*shape)[1], explicitSizes).values;
  for (std::size_t d = 0; d < 3; ++d) {
    if (d < groups.size() && groups[d] > 0) launch.groups[d] = groups[d];
    if (d < size.size() && size[d] > 0) launch.groupSize[d] = size[d];
  }
}

// A group is as large as the kernel asks for, or else as its tile in local memory.
void inferGroupSize(ProgramInfo& program, const FunctionInfo& kernel,
                    const SizeOverrides& explicitSizes, LaunchConfig& launch) {
  const auto [tokens, name, directive] =
      program.unit().findSpellingToken(clang_getCursorLocation(kernel.cursor));
  for (std::size_t i = name; i > 0 && !isInWordList(tokens[i - 1].text, "; }"); --i)
    for (std::size_t d = 0;
         d < 3 && tokens[i - 1] == "reqd_work_group_size" && i + 1 + 2 * d < name; ++d) {
      const Token* macro = program.unit().findUniqueMacroDefinition(tokens[i + 1 + 2 * d].text);
      launch.groupSize[d] =
          parseInteger(macro != nullptr ? macro->words.back().text : tokens[i + 1 + 2 * d].text);
    }
  kernel.body.forEachDescendant([&](const AstNode& node) {
    if (!node.is(CXCursor_VarDecl) || !node.type.is(SourceType::Kind::Array)) return;
    if (!hasAnnotation(node.cursor, "shared") &&
        node.type.getSpelling().find("__local") == std::string::npos)
      return;
    const std::vector<AstNode>& extents = program.getDeclaredExtents(node.cursor);
    if (std::ssize(extents) != launch.dimensions) return;
    for (std::size_t d = 0; d < extents.size(); ++d) {
      const AstNode& extent = extents[extents.size() - 1 - d].ignoreParenImpCasts();
      const bool hasHalo = extent.is(CXCursor_BinaryOperator) && extent.name == "+";
      const auto numbers =
          evaluateCallArgument(program, hasHalo ? extent[0] : extent, explicitSizes).values;
      if (!launch.tileSize[d] && !numbers.empty() && numbers[0] > 0 && numbers[0] <= 1024)
        launch.tileSize[d] = numbers[0];
    }
  });
}

LaunchConfig inferLaunchConfig(ProgramInfo& program, const FunctionInfo& kernel,
                               const SizeOverrides& explicitSizes) {
  LaunchConfig launch;
  bool usesWarpMatrices = false;
  for (const FunctionInfo* function : findReachableFunctions(program, kernel))
    function->body.forEachDescendant([&](const AstNode& node) {
      usesWarpMatrices |= node.name == "mma_sync";
      // sycl::nd_item has methods with the names of OpenCL's built-in functions.
      if (node.children.size() != 1 || node.declaration.kind == CXCursor_CXXMethod) return;
      const bool isMember = node.is(CXCursor_MemberRefExpr);
      const std::string& name = isMember ? node[0].ignoreParenImpCasts().name : node.name;
      const bool isLocal =
          isInWordList(name, isMember ? "threadIdx" : "get_local_id get_global_id");
      const bool isGroup = isInWordList(name, isMember ? "blockIdx" : "get_group_id get_global_id");
      if (!isLocal && !isGroup) return;
      const auto axisIndex = static_cast<int>(std::clamp<std::int64_t>(
          isMember ? node.name[0] - 'x' : evaluateIntegerConstant(node[0].cursor).value_or(0), 0,
          2));
      launch.dimensions = std::max(launch.dimensions, axisIndex + 1);
      launch.usesLocalId[axisIndex] |= isLocal;
      launch.usesGroupId[axisIndex] |= isGroup;
    });
  if (usesWarpMatrices) { // a block is a warp wide, even if the kernel never reads threadIdx.x
    launch.dimensions = std::max(launch.dimensions, 1);
    launch.usesLocalId[0] = true;
    launch.tileSize[0] = 32;
  }
  readLaunchConfiguration(program, kernel, explicitSizes, launch);
  inferGroupSize(program, kernel, explicitSizes, launch);
  for (int d = 0; d < launch.dimensions; ++d)
    launch.isPerGroup |= !launch.usesLocalId[d] || !launch.usesGroupId[d];
  return launch;
}

LoopNest runSymbolicExecutor(ProgramInfo& program, const FunctionInfo& kernel,
                             TranslationSettings settings) {
  for (;;) {
    SymbolicExecutor executor(program, settings);
    try {
      if (auto nest = executor.executeKernel(kernel)) return std::move(*nest);
      settings.launch.isPerGroup = true;
    } catch (const InputError&) {
      if (executor.requiredDataSizes() == settings.dataSizes) throw;
      settings.dataSizes = executor.requiredDataSizes();
    }
  }
}

std::string formatQualifiedName(const FunctionInfo& function) {
  if (function.isRegion || (function.cursor.kind != CXCursor_FunctionDecl &&
                            clang_CXXMethod_isStatic(function.cursor) == 0))
    return {};
  std::string arguments;
  for (int i = 0; i < clang_Cursor_getNumTemplateArguments(function.cursor); ++i) {
    const bool isType =
        clang_Cursor_getTemplateArgumentKind(function.cursor, i) == CXTemplateArgumentKind_Type;
    arguments +=
        (i == 0 ? "<" : ", ") +
        (isType ? SourceType::fromClang(clang_Cursor_getTemplateArgumentType(function.cursor, i))
                      .getSpelling()
                : std::to_string(clang_Cursor_getTemplateArgumentValue(function.cursor, i)));
  }
  std::string name = function.name + (arguments.empty() ? "" : arguments + ">");
  for (CXCursor scope = clang_getCursorSemanticParent(function.cursor);
       clang_isDeclaration(scope.kind) != 0; scope = clang_getCursorSemanticParent(scope))
    if (clang_Cursor_isAnonymous(scope) == 0 && !getCursorName(scope).empty())
      name.insert(0, getCursorName(scope) + "::");
  return name;
}

void addCallInfo(ProgramInfo& program, const FunctionInfo& kernel, LoopNest& nest) {
  nest.function = kernel.name;
  nest.callee = formatQualifiedName(kernel);
  nest.returnsValue =
      clang_getCanonicalType(clang_getCursorResultType(kernel.cursor)).kind != CXType_Void;
  nest.wrappedSource = program.unit().buildWrappedSource();
  nest.bodyEnd = program.unit()
                     .findTextSpan(clang_getCursorExtent(kernel.body.cursor))
                     .value_or(TextSpan{})
                     .end -
                 1;
  for (const AstNode& statement : kernel.body.children)
    if (statement.is(CXCursor_DeclStmt))
      for (const AstNode& variable : statement.children) nest.outerLocals.push_back(variable.name);
  for (const FunctionInfo* function : program.functions())
    if (function->name == "setup" && function != &kernel &&
        (!kernel.isDeviceKernel || function->isDeviceKernel)) {
      nest.setupParameters.emplace();
      for (const CXCursor parameter : function->parameters)
        nest.setupParameters->push_back(getCursorName(parameter));
    }
}

void addLaunchAssumptions(const LaunchConfig& launch, LoopNest& nest) {
  for (const Size& size : nest.sizes)
    if (size.origin == Size::Origin::Launch && size.name.starts_with("local_size"))
      nest.assumptions.push_back(makeMessage("launch.group-size", {{"size", size.name}}));
  for (int d = 0; d < launch.dimensions; ++d) {
    const std::string axis(1, "xyz"[d]);
    if (!launch.usesGroupId[d] && !(launch.groups[d] > 1))
      nest.assumptions.push_back(
          makeMessage(launch.dimensions == 1 ? "launch.one-group" : "launch.one-group-in-axis",
                      {{"axis", axis}}));
    if (!launch.usesLocalId[d] && !(launch.groupSize[d] > 1))
      nest.assumptions.push_back(
          makeMessage(launch.dimensions == 1 ? "launch.one-thread" : "launch.one-thread-in-axis",
                      {{"axis", axis}}));
  }
}

LoopNest translateOnCurrentThread(ProgramInfo& program, const FunctionInfo& kernel,
                                  const SizeOverrides& explicitSizes, bool isLoopSnippet) {
  TranslationSettings settings{.explicitSizes = explicitSizes,
                               .launch = inferLaunchConfig(program, kernel, explicitSizes),
                               .isWholeProgram =
                                   isLoopSnippet || kernel.isRegion || kernel.name == "main",
                               .isBareLoop = isLoopSnippet};
  readCallSiteSizes(program, kernel, settings);
  LoopNest nest;
  try {
    nest = runSymbolicExecutor(program, kernel, settings);
  } catch (const InputError&) {
    settings.foldsConstants = true; // for (i = 1; i < n; i *= RADIX) counts once RADIX is 2
    nest = runSymbolicExecutor(program, kernel, settings);
  }
  addCallInfo(program, kernel, nest);
  addLaunchAssumptions(settings.launch, nest);
  return nest;
}

// True if the selected call of `function` is in the arm of an `if` that the source's values
// exclude, as in if (block_size == 16) multiply<16>(...); else multiply<32>(...);
bool isCallExcluded(ProgramInfo& program, const FunctionInfo& function,
                    const SizeOverrides& explicitSizes) {
  const AstNode* call = program.getSelectedCall(function.cursor);
  const auto isCall = [call](const AstNode& node) { return &node == call; };
  bool isExcluded = false;
  for (const FunctionInfo* caller : program.getAllDefinitions())
    caller->body.forEachDescendant([&](const AstNode& node) {
      if (!node.is(CXCursor_IfStmt) || clang_isExpression(node[0].kind) == 0 ||
          node[0].containsNodeIf(isCall) || !node.containsNodeIf(isCall) ||
          program.containsError(node[0]))
        return;
      const auto values = evaluateCallArgument(program, node[0], explicitSizes).values;
      isExcluded |= values.size() == 1 && values[0].has_value() &&
                    (values[0] == 0) == node[1].containsNodeIf(isCall);
    });
  return isExcluded;
}

LoopNest translateRegion(ProgramInfo& program, const FunctionInfo& function,
                         const ExtractedRegion& region, const SizeOverrides& explicitSizes,
                         bool isLoopSnippet) {
  LoopNest nest = translateOnCurrentThread(program, region.function, explicitSizes, isLoopSnippet);
  const std::vector<AstNode>& statements = region.function.body.children;
  nest.lines = {statements.front().range.line, statements.back().range.endLine};
  for (Array& array : nest.arrays) array.mayAlias &= !region.allocatedNames.contains(array.name);
  addRegionDriver(program, function, region, nest);
  return nest;
}

} // namespace

// The executor recurses once for each operator of a long sum, so it gets a stack to match.
LoopNest translateFunction(ProgramInfo& program, const FunctionInfo& kernel,
                           const std::optional<SourceRange>& region,
                           const SizeOverrides& explicitSizes, bool isLoopSnippet) {
  constexpr unsigned stackBytes = 128U << 20U;
  using Task = std::packaged_task<LoopNest()>;
  const auto translateKernel = [&](const FunctionInfo& instantiation) {
    if (!region)
      return translateOnCurrentThread(program, instantiation, explicitSizes, isLoopSnippet);
    try {
      return translateRegion(program, instantiation,
                             extractRegion(program, instantiation, *region, true), explicitSizes,
                             isLoopSnippet);
    } catch (const InputError&) { // a constructor may be what cannot be counted
      return translateRegion(program, instantiation,
                             extractRegion(program, instantiation, *region, false), explicitSizes,
                             isLoopSnippet);
    }
  };
  Task task([&, localeId = getLocaleId()] {
    const ScopedLocale scope(localeId);
    std::vector<const FunctionInfo*> instantiations = program.findInstantiations(kernel);
    if (instantiations.size() > 1)
      std::erase_if(instantiations, [&](const FunctionInfo* instantiation) {
        return isCallExcluded(program, *instantiation, explicitSizes);
      });
    if (instantiations.empty()) instantiations = program.findInstantiations(kernel);
    return translateLargestCall(program, instantiations, translateKernel);
  });
  clang_executeOnThread([](void* work) { (*static_cast<Task*>(work))(); }, &task, stackBytes);
  return task.get_future().get();
}

} // namespace rafter::frontend
