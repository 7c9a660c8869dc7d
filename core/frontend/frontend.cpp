#include "core/frontend/frontend.h"

#include "core/base/hash.h"
#include "core/base/message.h"
#include "core/frontend/fortran/frontend.h"
#include "core/frontend/kernel_translator.h"
#include "core/frontend/nest/dead_code_elimination.h"
#include "core/frontend/python/python_frontend.h"
#include "core/frontend/size_defines.h"
#include "core/frontend/text/loop_snippet.h"
#include "core/kernel/language_detection.h"
#include "core/kernel/traversal.h"
#include "core/kernel/unsupported_languages.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

namespace rafter::frontend {
namespace {

bool isSyntaxError(const ClangError& error) {
  return error.diagnostic.file.empty() && (error.diagnostic.message.starts_with("expected") ||
                                           error.diagnostic.message.starts_with("extraneous"));
}

bool hasFlops(const LoopNest& nest) {
  bool isFound = false;
  forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain&) {
    isFound |= getFlopCount(operation) > 0;
  });
  return isFound;
}

// Counts the first selection that can be counted, and reports why if that is not the requested one.
class SourceParser {
public:
  SourceParser(const KernelSource& source, const CompilerOptions& options, ParseResult& result)
      : source_(source), result_(result), compiler_(source, options, result),
        translator_(source, compiler_) {}

  void run() {
    KernelIndex& index = translator_.index();
    index.listKernels(result_);
    if (index.source().functions.empty() && !compiler_.errors().empty())
      return reportErrors(compiler_.errors()[0].diagnostic);
    const std::vector<KernelSelection> selections = index.listSelections(source_);
    const KernelSelection& requested = selections[0];
    setSelectedKernel(requested);
    if (const ClangError* error = findFatalSyntaxError(*requested.function))
      return reportErrors(error->diagnostic);
    std::optional<Diagnostic> rejection;
    bool isCompileError = false;
    for (const KernelSelection& selection : selections) {
      const bool isSameLoops = selection.function == requested.function && !requested.region &&
                               &selection == selections.data() + 1;
      // While a kernel is being edited, its errors must not make another one take its place.
      if (isCompileError && !isSameLoops) break;
      // Such lines could be counted only by ignoring what the code around them does.
      if (rejection && findCompilerError(*rejection) == nullptr && selection.region &&
          (getLines(*selection.region).contains(rejection->range.line) ||
           hasName(selection.function->body, "goto")))
        continue;
      try {
        LoopNest nest = translator_.translate(selection);
        requireWork(nest, selection);
        if (rejection && !isSameLoops && !hasFlops(nest)) continue;
        result_.diagnostics.clear();
        if (rejection) addReplacementWarning(*rejection, requested, selection);
        return finishNest(std::move(nest), selection, rejection);
      } catch (const InputError& inputError) {
        if (rejection) continue;
        rejection = inputError.diagnostic();
        isCompileError = findCompilerError(*rejection) != nullptr && listMissingHeaders().empty();
        reportErrors(*rejection);
      }
    }
  }

private:
  const ClangError* findCompilerError(const Diagnostic& diagnostic) const {
    const auto error = std::ranges::find(compiler_.errors(), diagnostic, &ClangError::diagnostic);
    return error == compiler_.errors().end() ? nullptr : &*error;
  }

  std::vector<std::string> listMissingHeaders() const {
    std::vector<std::string> names;
    for (const ClangError& error : compiler_.errors())
      if (!error.missingHeader.empty() && !std::ranges::contains(names, error.missingHeader))
        names.push_back(error.missingHeader);
    return names;
  }

  // After such an error it is not known where the statements of `function` begin and end.
  const ClangError* findFatalSyntaxError(const FunctionOutline& function) {
    if (!listMissingHeaders().empty()) return nullptr;
    const bool isOnlyFunction = translator_.index().source().functions.size() == 1;
    const auto isInFunction = [&](const ClangError& error) {
      return isOnlyFunction || getLines(function.getRange()).contains(error.diagnostic.range.line);
    };
    const auto& errors = compiler_.errors();
    if (std::ranges::none_of(errors, [&](auto& x) { return isSyntaxError(x) && isInFunction(x); }))
      return nullptr;
    return &*std::ranges::find_if(errors, isInFunction);
  }

  // A missing header comes first, since it is the likely cause of what follows.
  void reportErrors(const Diagnostic& cause) {
    constexpr std::size_t maxErrorCount = 5;
    std::vector<Diagnostic>& diagnostics = result_.diagnostics;
    const ClangError* first = findCompilerError(cause);
    if (first == nullptr) return diagnostics.push_back(cause);
    for (const ClangError& error : compiler_.errors())
      if ((!error.missingHeader.empty() || error.isIndirectInclude) &&
          !first->undeclaredName.empty() && diagnostics.size() + 2 < maxErrorCount)
        diagnostics.push_back(error.diagnostic);
    for (const ClangError& error :
         std::span(compiler_.errors()).subspan(first - compiler_.errors().data()))
      if (diagnostics.size() < maxErrorCount &&
          !std::ranges::contains(diagnostics, error.diagnostic))
        diagnostics.push_back(error.diagnostic);
  }

  // An automatic choice must not show a result for code that has nothing to count.
  void requireWork(const LoopNest& nest, const KernelSelection& selection) const {
    const bool isRequested = source_.lines || !source_.function.empty();
    if (nest.loopCount > 0 || (isRequested && !selection.region)) return;
    const SourceRange range = selection.region.value_or(selection.function->getRange());
    if (selection.region && !source_.lines)
      throw InputError(translateMessage("selection.loop-not-executed"),
                       translateMessage("selection.loop-not-executed-hint"),
                       {range.line, range.column, range.line, range.column + 1});
    if (!hasFlopsOrAccesses(nest.body) && result_.kernels.empty())
      throw InputError(translateMessage("selection.nothing-to-count"),
                       translateMessage("selection.nothing-to-count-hint"));
  }

  void setSelectedKernel(const KernelSelection& selection) {
    result_.selectedKernel.reset();
    if (const KernelCandidate* candidate = translator_.index().findCandidate(selection))
      result_.selectedKernel = static_cast<int>(
          std::ranges::find(result_.kernels, candidate->lines, &KernelCandidate::lines) -
          result_.kernels.begin());
  }

  void addReplacementWarning(Diagnostic rejection, const KernelSelection& requested,
                             const KernelSelection& counted) {
    const auto getSelectedLines = [](const KernelSelection& selection) {
      return getLines(selection.region.value_or(selection.function->getRange()));
    };
    const LineRange from = getSelectedLines(requested), to = getSelectedLines(counted);
    rejection.message =
        translateMessage("selection.fallback", {{"first", to.first},
                                                {"last", to.last},
                                                {"function", counted.function->name},
                                                {"rejectedFirst", from.first},
                                                {"rejectedLast", from.last},
                                                {"rejectedFunction", requested.function->name},
                                                {"reason", rejection.message}});
    rejection.severity = Severity::Warning;
    result_.diagnostics.push_back(std::move(rejection));
  }

  void addIgnoredErrorWarning() {
    const auto isReported = [](const ClangError& error) { return error.missingHeader.empty(); };
    const auto error = std::ranges::find_if(compiler_.errors(), isReported);
    if (error == compiler_.errors().end() || !listMissingHeaders().empty()) return;
    Diagnostic warning = error->diagnostic;
    warning.message = translateMessage("syntax.unrelated-error", {{"message", warning.message}});
    warning.severity = Severity::Warning;
    result_.diagnostics.push_back(std::move(warning));
  }

  void addSelectionAssumptions(LoopNest& nest, const KernelSelection& selection) {
    const std::string& name = selection.function->name;
    const TemplateUse& use = translator_.getTemplateUse();
    if (!use.arguments.empty())
      nest.assumptions.push_back(
          makeMessage("source.uncalled-template", {{"type", use.arguments}}));
    if (!use.assumedTileSizes.empty())
      nest.assumptions.push_back(
          makeMessage("source.assumed-tile-sizes", {{"values", use.assumedTileSizes}}));
    if (const std::vector<std::string> missing = listMissingHeaders(); !missing.empty())
      nest.assumptions.push_back(
          makeMessage("source.missing-headers", {{"count", missing.size()}, {"headers", missing}}));
    const LineRange lines = getLines(selection.region.value_or(selection.function->getRange()));
    std::set<std::string> undefinedNames;
    for (const ClangError& macro : compiler_.undefinedMacros())
      if (macro.diagnostic.file.empty() &&
          lines.overlaps({macro.diagnostic.range.line, macro.endifLine}) &&
          undefinedNames.insert(macro.undeclaredName).second)
        nest.assumptions.push_back(
            makeMessage("source.undefined-macro", {{"macro", macro.undeclaredName}}));
    if (nest.lines) {
      const KernelCandidate* candidate = translator_.index().findCandidate(selection);
      const bool isTimed = !source_.lines && candidate != nullptr && candidate->isTimed;
      nest.assumptions.insert(
          nest.assumptions.begin(),
          makeMessage(
              isTimed ? "source.timed-lines" : "source.selected-lines",
              {{"first", nest.lines->first}, {"last", nest.lines->last}, {"function", name}}));
      return;
    }
    if (name == "main") nest.assumptions.push_back(makeMessage("source.whole-main"));
    if (source_.function.empty() && !source_.lines && name != snippetFunctionName &&
        result_.functions.size() > (nest.setupParameters ? 2U : 1U))
      nest.assumptions.insert(
          nest.assumptions.begin(),
          makeMessage("source.selected-function",
                      {{"count", result_.functions.size()}, {"function", name}}));
  }

  void finishNest(LoopNest nest, const KernelSelection& selection,
                  const std::optional<Diagnostic>& rejection) {
    const PreparedSource& prepared = compiler_.prepared();
    setSelectedKernel(selection);
    nest.language = prepared.language;
    nest.languageFlags = prepared.configuration.languageFlags;
    if (prepared.configuration.warning)
      result_.diagnostics.push_back(*prepared.configuration.warning);
    if (!rejection || findCompilerError(*rejection) == nullptr) addIgnoredErrorWarning();
    nest.wrappedHeaders = prepared.headers;
    // A run compiles what was counted, and that is without these.
    for (const std::string& header : listMissingHeaders())
      if (!header.contains("..")) nest.wrappedHeaders.try_emplace(header);
    if (!result_.headers.empty()) nest.headersHash = computeHash(result_.headers);
    if (selection.function->name == snippetFunctionName && prepared.functionHeaderLine > 0)
      addInferredDeclarations(nest);
    addSelectionAssumptions(nest, selection);
    for (Size& size : nest.sizes) {
      if (!compiler_.undefinedSizes().contains(size.name)) continue;
      if (size.requiresReparse) size.value = SourceCompiler::undefinedSizeValue;
      nest.assumptions.push_back(makeMessage("source.undefined-size", {{"size", size.name}}));
    }
    for (const std::string& name : compiler_.unusedDefines())
      if (std::ranges::count(nest.sizes, name, &Size::name) == 0)
        result_.diagnostics.push_back(
            {.message = translateMessage("define.unused", {{"name", name}}),
             .hint = translateMessage("define.spelling-hint"),
             .severity = Severity::Warning});
    result_.nest = std::move(nest);
  }

  void addInferredDeclarations(LoopNest& nest) const {
    nest.inferredDeclarations = compiler_.inferredDeclarations();
    for (Array& array : nest.arrays) array.mayAlias = false;
    std::map<std::string, std::vector<std::string>> namesByType;
    for (const InferredDeclaration& declaration : compiler_.inferredDeclarations()) {
      std::string name = declaration.name;
      for (int i = 0; i < declaration.dimensions; ++i) name += "[]";
      namesByType[declaration.type].push_back(name);
    }
    std::vector<Message> groups;
    groups.reserve(namesByType.size());
    for (const auto& [type, names] : namesByType)
      groups.push_back(makeMessage("source.declaration", {{"type", type}, {"names", names}}));
    if (!groups.empty())
      nest.assumptions.push_back(
          makeMessage("source.inferred-declarations", {{"declarations", groups}}));
  }

  const KernelSource& source_;
  ParseResult& result_;
  SourceCompiler compiler_;
  KernelTranslator translator_;
};

ParseResult parseUnchecked(const KernelSource& source, const CompilerOptions& options) {
  ParseResult result;
  try {
    SourceParser(source, options, result).run();
  } catch (const InputError& inputError) {
    result.diagnostics.push_back(inputError.diagnostic());
  }
  return result;
}

ParseResult parseCFamily(const KernelSource& source, const CompilerOptions& options) {
  ParseResult result = parseUnchecked(source, options);
  const auto parseVariant = [&](const KernelSource& variant) {
    return parseUnchecked(variant, options);
  };
  restoreFloatingPointDefines(source, result, parseVariant);
  checkSizeDefines(source, result, parseVariant);
  return result;
}

// Returns the path of the source, or that at which `header` was found.
std::string locateFile(const KernelSource& source, const ParseResult& result,
                       const std::string& header) {
  if (header.empty()) return source.file;
  for (const auto& [path, signature] : result.headerSignatures)
    if (!signature.empty() && path.ends_with("/" + header))
      return std::filesystem::path(path).lexically_normal().string();
  return header;
}

} // namespace
} // namespace rafter::frontend

namespace rafter {

ParseResult parse(const KernelSource& source, const CompilerOptions& options) {
  ParseResult result;
  try {
    rejectUnsupportedExtension(source.file);
    switch (detectLanguageFamily(source)) {
    case Language::Python: result = frontend::python::parsePython(source); break;

    case Language::Fortran: result = frontend::fortran::parseFortran(source); break;

    default: result = frontend::parseCFamily(source, options);
    }
    if (!result.nest && source.language == Language::Detect) rejectUnsupportedSyntax(source.text);
  } catch (const InputError& inputError) {
    result.nest.reset();
    result.diagnostics = {inputError.diagnostic()};
  } catch (const std::exception& exception) {
    result.diagnostics.push_back(makeInternalErrorDiagnostic(exception));
  }
  for (Diagnostic& message : result.diagnostics)
    message.file = frontend::locateFile(source, result, message.file);
  return result;
}

} // namespace rafter
