#include "core/frontend/fortran/frontend.h"

#include "core/base/hash.h"
#include "core/base/integer_expression.h"
#include "core/base/locale.h"
#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"
#include "core/frontend/fortran/kernel_list.h"
#include "core/frontend/fortran/source_files.h"
#include "core/frontend/nest/dead_code_elimination.h"
#include "core/kernel/lexer.h"
#include "core/platform/resources.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <new>
#include <ranges>

namespace rafter::frontend::fortran {
namespace {

struct Selection {
  const Scope* procedure = nullptr;
  std::optional<LineRange> lines;

  LineRange getLines() const {
    return lines.value_or(LineRange{procedure->range.line, procedure->range.endLine});
  }
};

class SourceTranslator {
public:
  SourceTranslator(const KernelSource& source, ParseResult& result)
      : source_(source), result_(result), files_(source, result) {}

  void run() {
    if (source_.text.size() > maxSourceBytes)
      throw InputError(translateMessage(
          "fortran.source-too-large", {{"bytes", source_.text.size()}, {"limit", maxSourceBytes}}));
    const Program program = parseProgram();
    kernels_ = listKernels(program);
    for (const Scope* procedure : program.procedures) result_.functions.push_back(procedure->name);
    for (const RankedKernel& kernel : kernels_) result_.kernels.push_back(kernel.candidate);
    const std::vector<Selection> selections = listSelections(program);
    setSelectedKernel(selections[0]);
    std::optional<Diagnostic> rejection;
    for (const Selection& selection : selections) {
      if (rejection && selection.getLines().contains(rejection->range.line)) continue;
      try {
        finishNest(translate(program, selection), selection);
      } catch (const InputError& error) {
        if (!rejection) rejection = error.diagnostic();
        continue;
      }
      if (!rejection) return;
      const LineRange from = selections[0].getLines(), to = selection.getLines();
      rejection->severity = Severity::Warning;
      rejection->message = translateMessage("selection.fallback",
                                            {{"first", to.first},
                                             {"last", to.last},
                                             {"function", selection.procedure->name},
                                             {"rejectedFirst", from.first},
                                             {"rejectedLast", from.last},
                                             {"rejectedFunction", selections[0].procedure->name},
                                             {"reason", rejection->message}});
      break;
    }
    result_.diagnostics.push_back(rejection.value_or(Diagnostic{}));
  }

private:
  // A define is a macro if a preprocessor line names it, and then replaces the file's definition.
  std::string applyDefines(ParserOptions& options) {
    std::string text;
    for (const auto part : std::views::split(source_.text, '\n')) {
      std::string_view line(part);
      const std::vector<Token> tokens =
          line.starts_with('#') ? tokenize(line) : std::vector<Token>{};
      for (const auto& [name, value] : source_.defines) {
        if (!hasName(tokens, name)) continue;
        const auto number = parseIntegerExpression(value);
        options.macros[name] = number ? std::to_string(*number) : value;
        if (tokens[0].isDirective("define") && tokens[0].words.size() > 1 &&
            tokens[0].words[1] == name)
          line = {};
      }
      text.append(line).append("\n");
    }
    for (const auto& [name, value] : source_.defines) {
      const auto number = parseIntegerExpression(value);
      if (number) settings_.explicitSizes[convertToLowerCase(name)] = *number;
      if (options.macros.contains(name)) continue;
      if (!number || *number < 0)
        throw InputError(
            translateMessage("fortran.invalid-define", {{"name", name}, {"value", value}}));
      sizeDefines_.push_back(name);
    }
    return text;
  }

  // Tries the likelier source form first, and then statements with no program unit around them.
  SyntaxTree parseSourceText(const std::string& text, ParserOptions options) {
    const std::string extension =
        convertToLowerCase(std::filesystem::path(source_.file).extension().string());
    const bool prefersFixedForm = hasFixedFormExtension(source_.file);
    settings_.snippetTypes = source_.types;
    std::optional<Diagnostic> furthest;
    for (const bool isSnippet : {false, true})
      for (const bool isFixedForm : {prefersFixedForm, !prefersFixedForm}) {
        if (isFixedForm && !prefersFixedForm && extension.starts_with(".f")) continue;
        isFixedForm_ = options.isFixedForm = isFixedForm;
        settings_.isSnippet = isSnippet;
        try {
          SyntaxTree tree = parseSyntax(isSnippet ? text + "      end\n" : text, options);
          const std::vector<SyntaxNode>& units = tree.root.children;
          if (isSnippet &&
              (units.size() != 1 || units[0].children.empty() || units[0][0].isPresent()))
            continue;
          return tree;
        } catch (const InputError& error) {
          if (!furthest || (!isSnippet && error.diagnostic().range.line > furthest->range.line))
            furthest = error.diagnostic();
        }
      }
    throw InputError(furthest.value_or(Diagnostic{}));
  }

  // Appends the files with the modules that `tree` uses and does not define.
  void importModules(const SyntaxTree& tree, ParserOptions options,
                     std::vector<ImportedFile>& imports) {
    constexpr std::size_t maxFileCount = 64;
    for (const SyntaxNode& unit : tree.root.children)
      if (unit.is("Module")) knownModules_.insert(unit[0][0].text);
    tree.root.forEachNode([&](const SyntaxNode& node) {
      if (!node.is("UseStmt")) return;
      const std::string& module = node[0].text;
      if (isCompilerModule(module) || !knownModules_.insert(module).second) return;
      const std::string file = files_.findModuleFile(module);
      if (file.empty()) return;
      if (importNotes_.size() == maxFileCount)
        throw InputError(
            translateMessage("fortran.too-many-module-files", {{"limit", maxFileCount}}),
            translateMessage("fortran.too-many-module-files-hint"));
      importNotes_.push_back(
          makeMessage("fortran.module-file", {{"module", module}, {"file", file}}));
      const std::string text = result_.headers.at(file);
      options.isFixedForm = hasFixedFormExtension(file);
      ImportedFile imported{.name = file,
                            .lineOffset = directives_.addFile(text, options.isFixedForm)};
      try {
        imported.tree = parseSyntax(text, options);
      } catch (const InputError& error) {
        Diagnostic diagnostic = error.diagnostic();
        diagnostic.file = file;
        throw InputError(diagnostic);
      }
      importModules(imported.tree, options, imports);
      imports.push_back(std::move(imported));
    });
  }

  Program parseProgram() {
    ParserOptions options{
        .readInclude = [this](const std::string& name) { return files_.readInclude(name); }};
    const std::string& text = parsedText_ = applyDefines(options);
    for (const auto& [name, value] : options.macros)
      macroFlags_.push_back(std::format("-D{}={}", name, value));
    SyntaxTree tree = parseSourceText(text, options);
    directives_.addFile(source_.text, isFixedForm_);
    std::vector<ImportedFile> imports;
    importModules(tree, options, imports);
    return {std::move(tree), settings_.isSnippet, std::move(imports)};
  }

  static Selection makeSelection(const RankedKernel& kernel) {
    const bool isNest = kernel.candidate.kind == KernelCandidate::Kind::LoopNest;
    return {kernel.procedure, isNest ? std::optional(kernel.candidate.lines) : std::nullopt};
  }

  // The requested selection, and then those that may replace it.
  std::vector<Selection> listSelections(const Program& program) const {
    if (const auto lines = source_.lines) {
      const RankedKernel* smallest = nullptr;
      for (const RankedKernel& kernel : kernels_)
        if (const LineRange own = kernel.candidate.lines;
            (own == *lines || (lines->first == lines->last && own.contains(*lines))) &&
            (smallest == nullptr || smallest->candidate.lines.contains(own)))
          smallest = &kernel;
      if (smallest != nullptr) return {makeSelection(*smallest)};
      for (const Scope* procedure : program.procedures)
        if (LineRange{procedure->body->range.line, procedure->body->range.endLine}.overlaps(*lines))
          return {{procedure, lines}};
      throw InputError(translateMessage("fortran.no-statement",
                                        {{"first", lines->first}, {"last", lines->last}}));
    }
    if (!source_.function.empty()) {
      const auto found =
          std::ranges::find(program.procedures, convertToLowerCase(source_.function), &Scope::name);
      if (found == program.procedures.end())
        throw InputError(
            translateMessage("fortran.unknown-procedure", {{"name", source_.function}}));
      return {{*found}};
    }
    if (settings_.isSnippet) return {{program.procedures.at(0)}};
    if (kernels_.empty())
      throw InputError(translateMessage("fortran.nothing-to-count"),
                       translateMessage("fortran.nothing-to-count-hint"));
    constexpr std::size_t maxSelectionCount = 12;
    std::vector<Selection> selections;
    for (const RankedKernel& kernel : kernels_ | std::views::take(maxSelectionCount))
      if (selections.empty() || !kernel.isSetup) selections.push_back(makeSelection(kernel));
    return selections;
  }

  // From the first call in the file whose arguments can be evaluated.
  SizeOverrides findCallSiteSizes(const Program& program, const Scope& callee) const {
    for (const Scope* caller : program.procedures) {
      const SyntaxNode* call = caller->body->findNode(
          [&](const SyntaxNode& x) { return x.is("Call") && x[0].text == callee.name; });
      if (call == nullptr || caller == &callee) continue;
      try {
        return Executor(program, directives_, settings_).evaluateCallSizes(*caller, *call, callee);
      } catch (const InputError&) {
        continue;
      }
    }
    return {};
  }

  LoopNest translate(const Program& program, const Selection& selection) const {
    ExecutorSettings settings = settings_;
    settings.text = parsedText_;
    settings.isFixedForm = isFixedForm_;
    settings.callSiteSizes = findCallSiteSizes(program, *selection.procedure);
    LoopNest nest =
        Executor(program, directives_, settings).translate(*selection.procedure, selection.lines);
    if (nest.loopCount == 0 && (source_.function.empty() || !hasFlopsOrAccesses(nest.body)))
      throw InputError(translateMessage("fortran.nothing-to-count"),
                       translateMessage("fortran.undeclared-arrays-hint"),
                       {selection.getLines().first, 1, selection.getLines().first, 2});
    return nest;
  }

  void setSelectedKernel(const Selection& selection) {
    const auto found =
        std::ranges::find(result_.kernels, selection.getLines(), &KernelCandidate::lines);
    result_.selectedKernel.reset();
    if (found != result_.kernels.end())
      result_.selectedKernel = static_cast<int>(found - result_.kernels.begin());
  }

  void finishNest(LoopNest nest, const Selection& selection) {
    setSelectedKernel(selection);
    nest.wrappedSource = source_.text;
    nest.wrappedHeaders = result_.headers;
    nest.languageFlags = {isFixedForm_ ? "-ffixed-form" : "-ffree-form"};
    nest.languageFlags.append_range(macroFlags_);
    if (!result_.headers.empty()) nest.headersHash = computeHash(result_.headers);
    std::vector<Message>& assumptions = nest.assumptions;
    assumptions.insert_range(assumptions.begin(), importNotes_);
    if (nest.lines)
      assumptions.insert(assumptions.begin(),
                         makeMessage("source.selected-lines", {{"first", nest.lines->first},
                                                               {"last", nest.lines->last},
                                                               {"function", nest.function}}));
    else if (source_.function.empty() && !source_.lines && result_.functions.size() > 1)
      assumptions.insert(assumptions.begin(), makeMessage("source.selected-function",
                                                          {{"count", result_.functions.size()},
                                                           {"function", nest.function}}));
    std::map<std::string, std::vector<std::string>> namesByType;
    for (const InferredDeclaration& declaration : nest.inferredDeclarations)
      namesByType[declaration.type == "int"     ? "integer"
                  : declaration.type == "float" ? "real"
                                                : "double precision"]
          .push_back(declaration.name);
    std::vector<Message> groups;
    groups.reserve(namesByType.size());
    for (const auto& [type, names] : namesByType)
      groups.push_back(makeMessage("source.declaration", {{"type", type}, {"names", names}}));
    if (!groups.empty())
      assumptions.push_back(
          makeMessage("source.inferred-declarations", {{"declarations", groups}}));
    for (const std::string& name : sizeDefines_)
      if (!std::ranges::contains(nest.sizes, convertToLowerCase(name), &Size::name))
        result_.diagnostics.push_back(
            {.message = translateMessage("define.unknown-size", {{"name", name}}),
             .hint = translateMessage("define.spelling-hint"),
             .severity = Severity::Warning});
    result_.nest = std::move(nest);
  }

  const KernelSource& source_;
  ParseResult& result_;
  SourceFiles files_;
  Directives directives_;
  std::set<std::string> knownModules_;
  std::vector<Message> importNotes_; // one for each imported file
  ExecutorSettings settings_;
  std::string parsedText_;
  std::vector<std::string> sizeDefines_, macroFlags_;
  std::vector<RankedKernel> kernels_;
  bool isFixedForm_ = false;
};

} // namespace

ParseResult parseFortran(const KernelSource& source) {
  constexpr std::size_t stackBytes = std::size_t{128} << 20U;
  ParseResult result;
  KernelSource normalized = source;
  if (!source.text.contains('\n')) std::ranges::replace(normalized.text, '\r', '\n');
  try {
    platform::runWithStack(stackBytes, [&, localeId = getLocaleId()] {
      const ScopedLocale scope(localeId);
      SourceTranslator(normalized, result).run();
    });
  } catch (const InputError& error) {
    result.diagnostics.push_back(error.diagnostic());
  } catch (const std::bad_alloc&) {
    result.diagnostics.push_back({.message = translateMessage("fortran.out-of-memory"),
                                  .hint = translateMessage("fortran.out-of-memory-hint")});
  }
  return result;
}

} // namespace rafter::frontend::fortran
