#include "core/frontend/kernel_translator.h"

#include "core/base/message.h"
#include "core/frontend/outline/template_use.h"
#include "core/frontend/region.h"
#include "core/frontend/text/loop_snippet.h"
#include "core/frontend/translate.h"

#include <algorithm>
#include <set>

namespace rafter::frontend {

KernelTranslator::KernelTranslator(const KernelSource& source, SourceCompiler& compiler)
    : source_(source), compiler_(compiler) {
  index_.emplace(compiler, findConflictingBranches(compiler.tokens()));
  std::vector<SourceRange> skippedBodies;
  try {
    const FunctionOutline* likely = index_->listSelections(source)[0].function;
    skippedBodies = index_->findSkippableBodies(*likely);
    compiledFor_ = likely;
  } catch (const InputError&) {
    compiledFor_ = nullptr; // the selection is repeated once the inactive lines are known
  }
  compile(std::move(skippedBodies), "");
  updateIndex();
}

void KernelTranslator::compile(std::vector<SourceRange> skippedBodies,
                               const std::string& templateUse) {
  errorScope_.reset();
  program_.reset();
  instantiated_ = nullptr;
  compiler_.compile(std::move(skippedBodies), templateUse);
  program_.emplace(compiler_.unit(), compiler_.tokens(), compiler_.errors());
  program_->undefinedSizes = compiler_.undefinedSizes();
}

// Only Clang knows the value of each #if, and the functions that macros generate.
void KernelTranslator::updateIndex() {
  const FileOutline& outline = index_->source();
  std::vector<std::pair<std::string, SourceRange>> generated;
  std::set<TextPosition> bodyStarts; // spares most functions the search
  for (const FunctionOutline& known : outline.functions)
    bodyStarts.insert(getStart(known.body.front().getRange()));
  for (const FunctionInfo* function : program_->functions())
    if (function->name != snippetFunctionName &&
        !bodyStarts.contains(getStart(function->body.range)) &&
        std::ranges::none_of(outline.functions, [&](const FunctionOutline& known) {
          return containsPosition(known.getRange(), getStart(function->body.range));
        }))
      generated.emplace_back(function->name, function->body.range);
  const std::vector<LineRange>& inactiveLines = compiler_.unit().getInactiveLines();
  const auto hasCode = [&](LineRange lines) {
    return !selectTokens(outline.tokens, {lines.first, 1, lines.last, INT32_MAX}).empty();
  };
  if (generated.empty() && std::ranges::none_of(inactiveLines, hasCode) &&
      findConflictingBranches(compiler_.tokens()).empty())
    return;
  compiledFor_ = nullptr;
  index_.emplace(compiler_, inactiveLines);
  std::erase_if(generated, [this](const auto& function) {
    return std::ranges::any_of(index_->source().functions, [&](const FunctionOutline& known) {
      return containsPosition(known.getRange(), getStart(function.second));
    });
  });
  if (!generated.empty()) index_.emplace(compiler_, inactiveLines, generated);
}

const FunctionInfo* KernelTranslator::findCompiledFunction(const FunctionOutline& function) {
  const bool isSnippet = function.name == snippetFunctionName && function.head.empty();
  const TextPosition bodyStart = getStart(function.body.front().getRange());
  for (const FunctionInfo* compiled : program_->getAllDefinitions())
    if (isSnippet ? compiled->name == function.name : getStart(compiled->body.range) == bodyStart)
      return compiled;
  program_->rethrowReadError(getLines(function.getRange()));
  return nullptr;
}

const FunctionInfo& KernelTranslator::compileFunction(const FunctionOutline& function) {
  if (compiledFor_ != &function && !compiler_.prepared().skippedBodies.empty()) {
    std::vector<SourceRange> skippedBodies = index_->findSkippableBodies(function);
    if (skippedBodies != compiler_.prepared().skippedBodies) compile(std::move(skippedBodies), "");
  }
  compiledFor_ = &function;
  if (instantiated_ != &function) templateUse_ = {};
  if (const FunctionInfo* compiled = findCompiledFunction(function)) return *compiled;

  const auto type = source_.types.find("*");
  const auto use =
      generateTemplateUse(index_->source(), function,
                          type == source_.types.end() ? "" : type->second, compiler_.defines());
  requireNoErrors({"", function.getRange()}, {});
  const SourceRange nameRange =
      function.head.empty() ? function.getRange() : function.head[function.nameIndex].getRange();
  if (!use && !compiler_.errors().empty()) throw InputError(compiler_.errors()[0].diagnostic);
  if (!use)
    throw InputError(
        translateMessage("selection.unreadable-definition", {{"function", function.name}}),
        translateMessage("selection.unreadable-definition-hint"), nameRange);
  compile(compiler_.prepared().skippedBodies, use->code);
  instantiated_ = &function;
  templateUse_ = *use;
  if (const FunctionInfo* compiled = findCompiledFunction(function)) return *compiled;
  throw InputError(translateMessage("selection.template-not-instantiable",
                                    {{"function", function.name}, {"arguments", use->arguments}}),
                   translateMessage("selection.template-not-instantiable-hint"), nameRange);
}

void KernelTranslator::requireNoErrors(const FileRange& location,
                                       std::span<const AstNode> statements) {
  if (compiler_.errors().empty()) return;
  if (!errorScope_) errorScope_.emplace(compiler_.errors(), index_->files());
  if (const ClangError* error = errorScope_->findError(location.header, location.range, statements))
    throw InputError(error->diagnostic);
}

LoopNest KernelTranslator::translate(const KernelSelection& selection) {
  const FunctionOutline& outline = *selection.function;
  const FunctionInfo& function = compileFunction(outline);
  const bool isSnippet = outline.head.empty() && outline.name == snippetFunctionName;
  SourceRange range = selection.region.value_or(outline.getRange());
  const std::span<const AstNode> statements =
      selection.region ? findStatements(function, range) : std::span(&function.body, 1);
  if (statements.empty()) {
    range = outline.getRange();
  } else if (selection.region) {
    const TextPosition start = std::min(getStart(range), getStart(statements.front().range));
    const TextPosition end = std::max(getEnd(range), getEnd(statements.back().range));
    range = {start.line, start.column, end.line, end.column};
  }
  if (isSnippet) range = {range.line, 1, INT32_MAX, 1};
  requireNoErrors({"", range}, statements);

  std::set<const FunctionInfo*> checked{&function};
  program_->checkDefinition = [this, checked](const FunctionInfo& callee) mutable {
    if (compiler_.errors().empty() || checked.contains(&callee)) return;
    requireNoErrors(compiler_.unit().toFileRange(clang_getCursorExtent(callee.cursor)),
                    std::span(&callee.body, 1));
    checked.insert(&callee);
  };
  return translateFunction(*program_, function, selection.region, compiler_.explicitSizes(),
                           isSnippet);
}

} // namespace rafter::frontend
