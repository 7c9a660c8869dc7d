#include "core/base/message.h"
#include "core/frontend/fortran/syntax_tree.h"
#include "core/platform/memory_file.h"

#include <flang/Parser/parsing.h>
#include <llvm/Support/TypeName.h>

#include <algorithm>
#include <list>
#include <type_traits>

namespace rafter::frontend::fortran {
namespace {

namespace flang = Fortran::parser;

constexpr std::string_view mainFileName = "<kernel>";

// The only files that the prescanner can open.
class VirtualFileSystem {
public:
  VirtualFileSystem(std::string_view text, const ParserOptions& options) : options_(options) {
    files_.try_emplace(std::string(mainFileName), text);
    current = this;
  }
  ~VirtualFileSystem() { current = nullptr; }
  VirtualFileSystem(const VirtualFileSystem&) = delete;
  VirtualFileSystem& operator=(const VirtualFileSystem&) = delete;

  std::optional<std::string> locateFile(const std::string& name) noexcept {
    constexpr int maxIncludeCount = 200;
    if (++includeCount_ > maxIncludeCount) return std::nullopt;
    try {
      if (!files_.contains(name)) files_.try_emplace(name, options_.readInclude(name));
      return files_.at(name).getPath();
    } catch (const std::exception&) { // Flang is compiled without exceptions
      return std::nullopt;
    }
  }

  static inline thread_local VirtualFileSystem* current = nullptr;

private:
  const ParserOptions& options_;
  std::map<std::string, platform::MemoryFile> files_;
  int includeCount_ = 0;
};

std::string_view removeQualifiers(llvm::StringRef typeName) {
  const std::string_view name = std::string_view(typeName).substr(0, typeName.find('<'));
  return name.substr(name.rfind(':') + 1);
}

template <typename T, typename... Candidates>
concept AnyOf = (std::is_same_v<T, Candidates> || ...);

// Their contents are never counted, and copying them would only cost compile time.
template <typename T>
concept OpaqueClass =
    AnyOf<T, flang::OpenMPConstruct, flang::OpenMPDeclarativeConstruct,
          flang::OpenMPMisplacedEndDirective, flang::OpenMPInvalidDirective,
          flang::OpenACCConstruct, flang::OpenACCDeclarativeConstruct,
          flang::OpenACCRoutineConstruct, flang::AccEndCombinedDirective,
          flang::CUFKernelDoConstruct, flang::CompilerDirective, flang::FormatStmt, flang::DataStmt,
          flang::OpenStmt, flang::CloseStmt, flang::InquireStmt, flang::WaitStmt,
          flang::BackspaceStmt, flang::EndfileStmt, flang::RewindStmt, flang::FlushStmt,
          flang::IoControlSpec, flang::Format, flang::StructureDef, flang::TypeBoundProcedurePart,
          flang::CharSelector, flang::CoarraySpec, flang::ImageSelector, flang::AccessStmt,
          flang::ChangeTeamConstruct, flang::FormTeamStmt, flang::EventPostStmt,
          flang::EventWaitStmt, flang::NotifyWaitStmt, flang::LockStmt, flang::UnlockStmt,
          flang::SyncImagesStmt, flang::SyncTeamStmt, flang::VectorTypeSpec, flang::BindStmt,
          flang::DataStmtValue, flang::BlockData, flang::SaveStmt, flang::ImportStmt>;

class TreeCopier {
public:
  TreeCopier(const flang::AllCookedSources& sources, flang::CharBlock cooked, const char* copy)
      : sources_(sources), cooked_(cooked), copy_(copy) {}

  // Text from an included file or a macro has the range of the include line or the macro call.
  SourceRange getRange(std::optional<flang::ProvenanceRange> range) const {
    const flang::AllSources& all = sources_.allSources();
    while (const auto inclusion = all.GetInclusionInfo(range)) range = inclusion;
    if (!range) return {};
    const auto first = all.GetSourcePosition(range->start());
    if (!first) return {};
    const auto last =
        all.GetSourcePosition(range->start() + (std::max<std::size_t>(range->size(), 1) - 1));
    const auto& end = last && last->trueLineNumber >= first->trueLineNumber ? *last : *first;
    return {first->trueLineNumber, first->column, end.trueLineNumber, end.column + 1};
  }

  template <typename T> void copy(const T& from, SyntaxNode& node) {
    constexpr int maxDepth = 6000;
    if (++depth_ > maxDepth)
      throw InputError(translateMessage("fortran.too-deep", {{"limit", maxDepth}}),
                       translateMessage("fortran.split-statement-hint"), statementRange_);
    if constexpr (requires { from.statement; }) statementRange_ = getRange(from.source);
    copyContents(from, node);
    if constexpr (requires { from.label; }) node.label = static_cast<int>(from.label.value_or(0));
    if constexpr (requires { from.source; }) setSource(from.source, node);
    --depth_;
  }

private:
  SourceRange getRange(flang::CharBlock text) const {
    if (text.empty() || !cooked_.Contains(text)) return {};
    const SourceRange first = getRange(sources_.GetProvenanceRange({text.begin(), 1}));
    const SourceRange last = getRange(sources_.GetProvenanceRange({text.end() - 1, 1}));
    if (last.endLine < first.line) return first;
    return {first.line, first.column, last.endLine, last.endColumn};
  }

  void setSource(flang::CharBlock text, SyntaxNode& node) const {
    if (text.empty() || !cooked_.Contains(text)) return;
    const std::string_view source(copy_ + (text.begin() - cooked_.begin()), text.size());
    if (source.data() == node.source.data() && source.size() == node.source.size()) return;
    node.source = source;
    node.range = getRange(text);
  }

  template <typename... Members> void addChildren(SyntaxNode& node, const Members&... members) {
    (copy(members, node.children.emplace_back()), ...);
  }

  template <typename T> void copyContents(const std::optional<T>& from, SyntaxNode& node) {
    if (from) copy(*from, node);
  }
  template <typename T> void copyContents(const std::list<T>& from, SyntaxNode& node) {
    node.kind = "List";
    for (const T& item : from) copy(item, node.children.emplace_back());
  }
  template <typename... Ts> void copyContents(const std::variant<Ts...>& from, SyntaxNode& node) {
    std::visit([&](const auto& alternative) { copy(alternative, node); }, from);
  }
  template <typename T>
  void copyContents(const Fortran::common::Indirection<T>& from, SyntaxNode& node) {
    copyContents(from.value(), node);
    if constexpr (requires { from.value().source; }) setSource(from.value().source, node);
  }

  template <typename T> void copyContents(const T& from, SyntaxNode& node) {
    static const std::string_view kind = removeQualifiers(llvm::getTypeName<T>());
    node.kind = kind;
    if constexpr (OpaqueClass<T>)
      return;
    else if constexpr (std::is_same_v<T, const char*>)
      node.text = std::string(1, *from);
    else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      node.kind = "Number";
      node.text = std::to_string(static_cast<std::int64_t>(from));
    } else if constexpr (AnyOf<T, flang::CharBlock, flang::Name>)
      node.text = from.ToString();
    else if constexpr (std::is_same_v<T, flang::UseStmt>) {
      node.text = from.u.index() == 1 ? "only" : "";
      addChildren(node, from.moduleName, from.u);
    } else if constexpr (requires { from.statement; })
      copy(from.statement, node);
    else if constexpr (requires { from.thing; })
      copy(from.thing, node);
    else if constexpr (requires { from.u; })
      copyContents(from.u, node);
    else if constexpr (AnyOf<T, flang::FunctionReference, flang::SpecificationExpr,
                             flang::NamedConstant, flang::Keyword>)
      copy(from.v, node);
    else if constexpr (requires { from.v; })
      addChildren(node, from.v);
    else if constexpr (requires { from.t; })
      std::apply([&](const auto&... members) { addChildren(node, members...); }, from.t);
    else if constexpr (requires { from.step; })
      addChildren(node, from.name, from.lower, from.upper, from.step);
    else if constexpr (std::is_same_v<T, flang::RealLiteralConstant>)
      addChildren(node, from.real.source, from.kind);
    else if constexpr (std::is_same_v<T, flang::StructureComponent>)
      addChildren(node, from.base, from.component);
    else if constexpr (std::is_same_v<T, flang::ArrayElement>)
      addChildren(node, from.base, from.subscripts);
    else if constexpr (std::is_same_v<T, flang::CallStmt>)
      addChildren(node, from.call);
    else if constexpr (std::is_same_v<T, flang::Suffix>)
      addChildren(node, from.resultName);
    else if constexpr (AnyOf<T, flang::ReadStmt, flang::WriteStmt>)
      addChildren(node, from.items);
  }

  const flang::AllCookedSources& sources_;
  flang::CharBlock cooked_;
  const char* copy_;
  SourceRange statementRange_;
  int depth_ = 0;
};

// The parser recurses once for each parenthesis and each operator. `text` has one statement a line.
void checkStatementLimits(const flang::AllCookedSources& sources, flang::CharBlock text) {
  constexpr int maxLength = 20'000, maxDepth = 100;
  int length = 0, depth = 0;
  for (const char& character : text) {
    length = character == '\n' ? 0 : length + 1;
    depth = length == 0 ? 0 : depth + (character == '(' ? 1 : character == ')' ? -1 : 0);
    if (length > maxLength || depth > maxDepth)
      throw InputError(length > maxLength
                           ? translateMessage("fortran.statement-too-long", {{"limit", maxLength}})
                           : translateMessage("fortran.parentheses-too-deep"),
                       translateMessage("fortran.split-statement-hint"),
                       TreeCopier(sources, {}, nullptr)
                           .getRange(sources.GetProvenanceRange(flang::CharBlock(&character, 1))));
  }
}

void throwFirstError(flang::Parsing& parsing) {
  const TreeCopier locator(parsing.allCooked(), {}, nullptr);
  std::optional<Diagnostic> first;
  for (const flang::Message& message : parsing.messages().messages()) {
    if (!message.IsFatal()) continue;
    const SourceRange range = locator.getRange(message.GetProvenanceRange(parsing.allCooked()));
    if (!first || range.line < first->range.line)
      first = {.message =
                   translateMessage("fortran.syntax-error", {{"message", message.ToString()}}),
               .range = range};
  }
  if (first) throw InputError(*first);
}

} // namespace

// The linker redirects Flang's LocateSourceFile here; see CMakeLists.txt.
// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is Flang's
std::optional<std::string>
locateVirtualFile(std::string name,
                  const std::list<std::string>&) __asm__("__wrap_" RAFTER_FLANG_LOCATE_SYMBOL);

// NOLINTNEXTLINE(performance-unnecessary-value-param)
std::optional<std::string> locateVirtualFile(std::string name, const std::list<std::string>&) {
  return VirtualFileSystem::current->locateFile(name);
}

SyntaxTree parseSyntax(std::string_view text, const ParserOptions& options) {
  const VirtualFileSystem fileSystem(text, options);
  flang::Options flangOptions;
  flangOptions.isFixedForm = options.isFixedForm;
  for (const auto& [name, value] : options.macros)
    flangOptions.predefinitions.emplace_back(name, value);
  flang::AllSources sources;
  flang::AllCookedSources cookedSources(sources);
  flang::Parsing parsing(cookedSources);
  parsing.Prescan(std::string(mainFileName), flangOptions);
  throwFirstError(parsing);
  checkStatementLimits(cookedSources, parsing.cooked().AsCharBlock());
  parsing.Parse(llvm::nulls());
  throwFirstError(parsing);

  const flang::CharBlock cooked = parsing.cooked().AsCharBlock();
  SyntaxTree tree{.normalizedText = {cooked.begin(), cooked.end()}};
  TreeCopier copier(cookedSources, cooked, tree.normalizedText.data());
  const std::optional<flang::Program>& program = parsing.parseTree();
  if (!program || !parsing.consumedWholeFile())
    throw InputError(translateMessage("fortran.misplaced-statement"), {},
                     copier.getRange(cookedSources.GetProvenanceRange(
                         flang::CharBlock(parsing.finalRestingPlace()))));
  copier.copy(program->v, tree.root);
  return tree;
}

} // namespace rafter::frontend::fortran
