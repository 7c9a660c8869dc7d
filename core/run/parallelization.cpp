#include "core/run/parallelization.h"

#include "core/base/message.h"
#include "core/dependence/parallel.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <format>
#include <set>

namespace rafter::inline run {
namespace {

// Where a line of the user's text starts in the wrapped text, by its #line directives.
std::optional<std::size_t> findLineOffset(std::string_view text, int targetLine) {
  std::optional<std::size_t> found;
  int line = 1;
  for (std::size_t start = 0; start < text.size(); ++line) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (text.substr(start).starts_with("#line ")) {
      std::from_chars(&text[start + 6], text.data() + end, line);
      --line;
    } else if (line == targetLine) {
      found = start;
    }
    start = end + 1;
  }
  return found;
}

// What follows each use of a name, with a ++ or -- before it counted as following.
std::vector<std::string_view> findTokensAfterName(std::string_view text, const std::string& name) {
  const auto isIdentifierCharacter = [&](std::size_t i) {
    return i < text.size() && (std::isalnum(static_cast<unsigned char>(text[i])) || text[i] == '_');
  };
  std::vector<std::string_view> uses;
  for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (isIdentifierCharacter(at - 1) || isIdentifierCharacter(at + name.size())) continue;
    const std::string_view before = at >= 2 ? text.substr(at - 2, 2) : "";
    const std::size_t next = std::min(text.find_first_not_of(' ', at + name.size()), text.size());
    uses.push_back(before == "++" || before == "--" ? before : text.substr(next, 2));
  }
  return uses;
}

class OpenMpPragmaBuilder {
public:
  OpenMpPragmaBuilder(const LoopNest& nest, const Loop& loop) : nest_(nest), loop_(loop) {}

  // Null where threads would race, or the loop is not in the kernel's own text.
  std::optional<SourceEdit> buildPragma() {
    const std::string_view text = nest_.wrappedSource;
    const auto first = findLineOffset(text, loop_.range.line);
    const auto last = findLineOffset(text, loop_.range.endLine);
    if (!first || !last) return std::nullopt;
    const std::size_t begin = *first + loop_.range.column - 1;
    const std::size_t end = *last + loop_.range.endColumn - 1;
    const auto bodyEnd = static_cast<std::size_t>(nest_.bodyEnd);
    if (begin >= end || end > bodyEnd || !text.substr(begin).starts_with("for") ||
        text.substr(end, bodyEnd - end).find("\n}") != std::string_view::npos)
      return std::nullopt;
    text_ = text.substr(begin, bodyEnd - begin);
    forEachNode(loop_.body, [this](const Node& node, const IterationDomain&) { visit(node); });
    for (const std::string& name : nest_.outerLocals) addLocalClause(name);
    if (hasRace_) return std::nullopt;
    std::string directive = "omp parallel for";
    for (const auto& [name, clause] : clauses_) directive += std::format(" {}{})", clause, name);
    const int at = static_cast<int>(begin);
    return SourceEdit{{.begin = at, .end = at}, std::format("_Pragma(\"{}\") ", directive)};
  }

private:
  void visit(const Node& node) {
    if (const auto* inner = std::get_if<Loop>(&node);
        inner && isOuterName(nest_, inner->inductionVariableName))
      clauses_[inner->inductionVariableName] = "private(";
    const auto* operation = std::get_if<Operation>(&node);
    if (operation == nullptr) return;
    kinds_[operation->id] = operation->kind;
    if (operation->kind == Operation::Kind::ReadVariable)
      readVariables_.insert(operation->variable);
    if (operation->kind == Operation::Kind::WriteVariable) addVariableClause(*operation);
    if (operation->kind != Operation::Kind::Store) return;
    const auto variesWithLoop = [this](const Expr& subscript) {
      return usesInductionVariable(subscript, loop_.id);
    };
    hasRace_ |= nest_.arrays[operation->access->array].declaredInLoop < loop_.id &&
                std::ranges::none_of(operation->access->subscripts, variesWithLoop);
  }

  void addVariableClause(const Operation& write) {
    const Variable& variable = nest_.variables[write.variable];
    if (variable.declaredInLoop >= loop_.id || clauses_.contains(variable.name)) return;
    const Operation::Kind source = kinds_[write.inputs.at(0)];
    if (!readVariables_.contains(write.variable))
      clauses_[variable.name] = "lastprivate(";
    else if (source == Operation::Kind::Multiply)
      clauses_[variable.name] = "reduction(*:";
    else if (source == Operation::Kind::Add || source == Operation::Kind::Subtract ||
             source == Operation::Kind::Fma)
      clauses_[variable.name] = "reduction(+:";
    else
      hasRace_ = true;
  }

  // An index such as `at = i * n + j` is no variable of the nest, yet each thread needs its own.
  void addLocalClause(const std::string& name) {
    if (name == loop_.inductionVariableName || clauses_.contains(name)) return;
    for (const std::string_view next : findTokensAfterName(text_, name)) {
      hasRace_ |= next == "++" || next == "--" || next == "+=" || next == "-=";
      if (next.starts_with('=') && next != "==") clauses_[name] = "firstprivate(";
    }
  }

  const LoopNest& nest_;
  const Loop& loop_;
  std::string_view text_;
  std::map<std::string, std::string> clauses_; // by name
  std::map<int, Operation::Kind> kinds_;
  std::set<int> readVariables_;
  bool hasRace_ = false;
};

} // namespace

bool hasOpenMpLoop(const LoopNest& nest) {
  bool found = false;
  forEachNode(nest.body, [&](const Node& node, const IterationDomain&) {
    if (const auto* loop = std::get_if<Loop>(&node)) found |= loop->pragmas.ompParallel;
  });
  return found;
}

ParallelizationResult parallelizeLoops(const LoopNest& nest, const SizeValues& sizes) {
  const Parallelism parallelism = findParallelism(nest, sizes);
  if (!parallelism.serialReason.empty()) return {.note = parallelism.serialReason};
  std::map<int, SourceEdit> pragmas; // by offset, since one source loop can occur twice in the nest
  std::set<int> lines;
  int unsafeLine = 0;
  forEachNode(nest.body, [&](const Node& node, const IterationDomain&) {
    const auto* loop = std::get_if<Loop>(&node);
    if (loop == nullptr || std::ranges::count(parallelism.loops, loop->id) == 0) return;
    const auto pragma = OpenMpPragmaBuilder(nest, *loop).buildPragma();
    if (!pragma) unsafeLine = loop->range.line;
    if (pragma) pragmas[pragma->span.begin] = *pragma;
    lines.insert(loop->range.line);
  });
  if (unsafeLine != 0 || pragmas.empty()) return {.note = makeMessage("run.not-parallelized")};
  ParallelizationResult result{
      .note = makeMessage("run.parallelized", {{"count", lines.size()}, {"lines", lines}})};
  for (const auto& entry : pragmas) result.pragmas.push_back(entry.second);
  return result;
}

} // namespace rafter::inline run
