#include "core/frontend/kernel_selection.h"

#include "core/base/join.h"
#include "core/base/message.h"
#include "core/frontend/outline/needed_functions.h"
#include "core/frontend/text/loop_snippet.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace rafter::frontend {
namespace {

// "solver::Grid::step", without template arguments.
std::string getQualifiedName(const FunctionOutline& function) {
  std::string name = function.namespacePath.empty() ? "" : function.namespacePath + "::";
  for (const Tokens classHead : function.classHeads)
    name.append(findClassName(classHead)).append("::");
  const Tokens qualifier = function.getQualifier();
  for (std::size_t i = 0; i < qualifier.size(); ++i)
    if (qualifier[i] == "<")
      i = skipTemplateArguments(qualifier, i) - 1;
    else
      name += qualifier[i].text;
  return name + function.name;
}

bool isConstructorOrDestructor(const FunctionOutline& function) {
  return (function.nameIndex > 0 && function.head[function.nameIndex - 1] == "~") ||
         hasName(function.getQualifier(), function.name) ||
         (!function.classHeads.empty() &&
          findClassName(function.classHeads.back()) == function.name);
}

// The host loops of such a source only set up and check the data.
void rejectLaunchOfHeaderKernel(const OutlinesByFile& files, const FileOutline& source) {
  for (const auto& [header, outline] : files)
    for (const FunctionOutline& kernel : outline->functions) {
      if (!kernel.isDeviceKernel) continue;
      const auto use =
          std::ranges::find(source.tokens, std::string_view(kernel.name), &Token::text);
      if (use != source.tokens.end() && !header.empty())
        throw InputError(translateMessage("selection.kernel-in-header",
                                          {{"kernel", kernel.name}, {"header", header}}),
                         translateMessage("selection.kernel-in-header-hint", {{"header", header}}),
                         use->getRange());
    }
}

} // namespace

KernelIndex::KernelIndex(const SourceCompiler& compiler, std::span<const LineRange> inactiveLines,
                         std::span<const std::pair<std::string, SourceRange>> generatedFunctions) {
  for (const auto& [name, tokens] : compiler.headerTokens())
    outlinesByFile_[name] = &outlines_.emplace_back(tokens, findConflictingBranches(tokens));
  FileOutline& own = outlines_.emplace_back(compiler.tokens(), inactiveLines,
                                            compiler.prepared().functionHeaderLine);
  outlinesByFile_[""] = &own;
  for (const auto& [name, range] : generatedFunctions)
    if (const Tokens body = selectTokens(own.tokens, range); !body.empty())
      own.functions.push_back({.name = name, .body = body});
  outlinePointers_.reserve(outlines_.size());
  for (const FileOutline& outline : outlines_) outlinePointers_.push_back(&outline);
  estimator_ = std::make_unique<WorkEstimator>(outlinePointers_);
  kernels_ = rankKernels(own, *estimator_);
  std::erase_if(kernels_, [](const RankedKernel& kernel) {
    return isConstructorOrDestructor(*kernel.selection.function);
  });
}

std::vector<std::string> KernelIndex::listFunctionNames() const {
  std::vector<std::string> names;
  std::set<std::string_view> listedNames;
  for (const FunctionOutline& function : source().functions)
    if (!isConstructorOrDestructor(function) && listedNames.insert(function.name).second)
      names.push_back(function.name);
  return names;
}

void KernelIndex::listKernels(ParseResult& result) const {
  result.functions = listFunctionNames();
  result.kernels.clear();
  std::set<std::pair<int, int>> listedLines;
  for (const RankedKernel& kernel : kernels_)
    if (listedLines.emplace(kernel.candidate.lines.first, kernel.candidate.lines.last).second)
      result.kernels.push_back(kernel.candidate);
}

const KernelCandidate* KernelIndex::findCandidate(const KernelSelection& selection) const {
  const auto kernel = std::ranges::find(kernels_, selection, &RankedKernel::selection);
  return kernel == kernels_.end() ? nullptr : &kernel->candidate;
}

std::vector<SourceRange> KernelIndex::findSkippableBodies(const FunctionOutline& kernel) const {
  constexpr std::size_t minTokenCount = 8000;
  if (source().tokens.size() < minTokenCount ||
      std::ranges::contains(source().functions, snippetFunctionName, &FunctionOutline::name))
    return {};
  return findUnneededBodies(outlinePointers_, *estimator_, kernel);
}

KernelSelection KernelIndex::selectLines(LineRange lines) const {
  const Message description =
      makeMessage(lines.first == lines.last ? "selection.line" : "selection.lines",
                  {{"first", lines.first}, {"last", lines.last}});
  const RankedKernel* smallest = nullptr;
  for (const RankedKernel& kernel : kernels_) {
    const LineRange listed = kernel.candidate.lines;
    if (listed == lines) return kernel.selection;
    if (lines.first == lines.last && listed.contains(lines) &&
        (smallest == nullptr ||
         (listed != smallest->candidate.lines && smallest->candidate.lines.contains(listed))))
      smallest = &kernel;
  }
  if (smallest != nullptr) return smallest->selection;
  const FunctionOutline* selected = nullptr;
  for (const FunctionOutline& function : source().functions) {
    if (!getLines(function.getRange()).overlaps(lines)) continue;
    if (selected != nullptr)
      throw InputError(translateMessage("selection.several-functions", {{"lines", description},
                                                                        {"first", selected->name},
                                                                        {"second", function.name}}),
                       translateMessage("selection.several-functions-hint"));
    selected = &function;
  }
  if (selected == nullptr || (lines.first == lines.last && !kernels_.empty()))
    throw InputError(translateMessage("selection.no-kernel", {{"lines", description}}),
                     kernels_.empty()
                         ? translateMessage("selection.loop-hint")
                         : translateMessage("selection.likely-kernel-hint",
                                            {{"line", kernels_[0].candidate.lines.first}}));
  const bool includesHead = !selected->head.empty() && lines.first <= selected->head.back().line;
  if (selected->isDeviceKernel || (includesHead && lines.last >= selected->body.back().line - 1))
    return {selected};
  return {selected, SourceRange{lines.first, 1, lines.last, INT32_MAX}};
}

KernelSelection KernelIndex::selectFunction(const std::string& name) const {
  if (name.contains('<') && !name.contains("operator"))
    throw InputError(translateMessage("selection.template-arguments", {{"name", name}}),
                     translateMessage("selection.template-arguments-hint"));
  const auto matches = [&](const FunctionOutline& function) {
    return ("::" + getQualifiedName(function))
        .ends_with(name.starts_with("::") ? name : "::" + name);
  };
  for (const RankedKernel& kernel : kernels_) // among overloads, the most likely kernel
    if (matches(*kernel.selection.function)) return {kernel.selection.function};
  const auto function = std::ranges::find_if(source().functions, matches);
  if (function == source().functions.end())
    throw InputError(translateMessage("selection.unknown-function", {{"name", name}}),
                     translateMessage("selection.unknown-function-hint",
                                      {{"names", join(listFunctionNames(), ", ")}}));
  return {&*function};
}

// A source with no loop at all is counted as straight-line code.
KernelSelection KernelIndex::selectAutomatically() {
  if (!kernels_.empty()) {
    const RankedKernel& first = kernels_[0];
    const FunctionOutline& function = *first.selection.function;
    if (!function.isDeviceKernel) rejectLaunchOfHeaderKernel(outlinesByFile_, source());
    // The other loops of a driver only initialize and verify its data.
    if (const Token* call = findTimedExternalCall(function, *estimator_);
        call != nullptr && !function.isDeviceKernel && !(first.candidate.isTimed && first.computes))
      throw InputError(
          translateMessage("selection.timed-external-call",
                           {{"function", function.name}, {"callee", call->text}}),
          translateMessage("selection.timed-external-call-hint", {{"callee", call->text}}),
          call->getRange());
    return first.selection;
  }
  return {&*std::ranges::max_element(source().functions, {}, [&](const FunctionOutline& function) {
    const WorkEstimate work = estimator_->estimateWork(function.body);
    return std::tuple(function.name != "main", work.flops, work.statements);
  })};
}

std::vector<KernelSelection> KernelIndex::listSelections(const KernelSource& request) {
  constexpr std::size_t maxSelectionCount = 8;
  if (source().functions.empty())
    throw InputError(translateMessage("selection.nothing-to-count"),
                     translateMessage("selection.nothing-to-count-hint"));
  const KernelSelection first = request.lines               ? selectLines(*request.lines)
                                : !request.function.empty() ? selectFunction(request.function)
                                                            : selectAutomatically();
  std::vector<KernelSelection> selections{first};
  const FunctionOutline& function = *first.function;
  if (function.name == snippetFunctionName) return selections;
  if (const auto loops = estimator_->findLoops(function.body);
      !first.region && !function.isDeviceKernel && !loops.empty())
    selections.push_back({&function, getTokenRange(Tokens(loops.front().tokens.begin(),
                                                          loops.back().tokens.end()))});
  if (request.lines) return selections;
  for (const RankedKernel& kernel : kernels_)
    if (kernel.mayReplaceOther && selections.size() < maxSelectionCount &&
        (request.function.empty() || kernel.selection.function == &function) &&
        !std::ranges::contains(selections, kernel.selection))
      selections.push_back(kernel.selection);
  return selections;
}

} // namespace rafter::frontend
