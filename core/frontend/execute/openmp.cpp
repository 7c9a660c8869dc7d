#include "core/frontend/execute/openmp.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/frontend/execute/symbolic_executor.h"
#include "core/frontend/nest/dead_code_elimination.h"

#include <algorithm>
#include <utility>

namespace rafter::frontend {
namespace {

constexpr std::string_view sharedConstructs = "for loop sections single master masked";

// A directive stands before the use of a macro, not before its definition.
CXSourceLocation getExpansionLocation(CXCursor cursor, CXSourceLocation location, unsigned back) {
  CXFile file = nullptr;
  unsigned offset = 0;
  clang_getExpansionLocation(location, &file, nullptr, nullptr, &offset);
  return clang_getLocationForOffset(clang_Cursor_getTranslationUnit(cursor), file,
                                    offset - std::min(offset, back));
}

// The value that `if (id == 0) x = value;` leaves in a shared variable. Null if threads disagree.
std::optional<Expr> findSharedValue(const Expr& value, const std::optional<Expr>& oldValue,
                                    const Expr& threadIndex) {
  if (!containsSymbol(value, threadIndex)) return value;
  for (std::size_t arm = 1; value.kind == Op::Select && arm <= 2; ++arm)
    if (value.operands[3 - arm] == oldValue && !containsSymbol(value.operands[arm], threadIndex) &&
        substitute(value.operands[0], threadIndex, makeConstant(0)) ==
            makeConstant(arm == 1 ? 1 : 0))
      return value.operands[arm];
  return std::nullopt;
}

} // namespace

const OpenMp::Directives& OpenMp::getDirectives(const AstNode& statement) {
  const auto [entry, isNew] = directives_.try_emplace(statement.cursor);
  if (!isNew || clang_Cursor_isNull(statement.cursor) != 0) return entry->second;
  const TranslationUnit& unit = executor_.program_.unit();
  const MacroResolver findMacro = [&](std::string_view name) {
    return unit.findLastMacroDefinition(name);
  };
  const auto findBefore = [&](CXSourceLocation location, unsigned back) {
    const TokenLocation spelling =
        unit.findSpellingToken(getExpansionLocation(statement.cursor, location, back));
    return findOpenMpDirectives(spelling.tokens, spelling.index, findMacro);
  };
  const CXSourceRange extent = clang_getCursorExtent(statement.cursor);
  entry->second.before = findBefore(clang_getRangeStart(extent), 0);
  // The first two words of a #define are not part of its body.
  if (const TokenLocation inMacro = unit.findSpellingToken(clang_getRangeStart(extent));
      inMacro.directive != nullptr && inMacro.index >= 2)
    entry->second.before.append_range(
        findOpenMpDirectives(inMacro.tokens.subspan(2), inMacro.index - 2, findMacro));
  if (statement.is(CXCursor_CompoundStmt))
    for (const OpenMpDirective& directive : findBefore(clang_getRangeEnd(extent), 1))
      entry->second.endsWithBarrier |= directive.hasConstruct("barrier");
  return entry->second;
}

bool OpenMp::runConstruct(const AstNode& statement, const RunBody& runBody) {
  const Directives& directives = getDirectives(statement);
  const auto isBarrier = [](const OpenMpDirective& x) { return x.hasConstruct("barrier"); };
  // In a loop body, a barrier at the end separates the same statements as one at the start.
  if (directives.endsWithBarrier || std::ranges::any_of(directives.before, isBarrier))
    runShared(false, [] {});
  // The statements inside a macro all start where it is used.
  std::vector<OpenMpDirective> constructs = directives.before;
  std::erase_if(constructs, [this](const OpenMpDirective& x) {
    return openDirectives_.contains(x.token) ||
           !(x.hasConstruct("parallel") || x.hasConstruct(sharedConstructs));
  });
  if (constructs.empty()) return false;
  for (const OpenMpDirective& construct : constructs) openDirectives_.insert(construct.token);
  runDirectives(constructs, runBody);
  for (const OpenMpDirective& construct : constructs) openDirectives_.erase(construct.token);
  return true;
}

bool OpenMp::isWorksharingLoop(const AstNode& loop) {
  return std::ranges::any_of(getDirectives(loop).before, [](const OpenMpDirective& x) {
    return x.hasConstruct("for loop taskloop distribute");
  });
}

void OpenMp::rejectNestedTeam() const {
  for (const FunctionInfo* function : executor_.program_.functions())
    function->body.forEachDescendant([&](const AstNode& node) {
      if (!node.is(CXCursor_CallExpr) || node.children.size() != 1 ||
          !isInWordList(node.name, "omp_set_nested omp_set_max_active_levels"))
        return;
      const auto argument = evaluateIntegerConstant(node[0].cursor);
      if (!argument || *argument > (node.name == "omp_set_nested" ? 0 : 1))
        executor_.builder_.reject(translateMessage("openmp.nested-team", {{"function", node.name}}),
                                  translateMessage("openmp.nested-team-hint"));
    });
}

void OpenMp::runDirectives(std::span<const OpenMpDirective> directives, const RunBody& runBody) {
  if (directives.empty()) return runBody();
  const OpenMpDirective& directive = directives[0];
  const RunBody runInner = [&] { runDirectives(directives.subspan(1), runBody); };
  const RunBody runInTeam = [&] {
    if (!directive.hasConstruct(sharedConstructs)) return runInner();
    runShared(directive.hasConstruct("master masked"), runInner);
  };
  if (!directive.hasConstruct("parallel")) return runInTeam();
  if (!team_) return runParallel(directive, runInTeam);
  if (!directive.hasConstruct(sharedConstructs)) rejectNestedTeam();
  ++team_->nestedRegionCount; // nested parallelism is off by default, so this team has one thread
  runInTeam();
  --team_->nestedRegionCount;
}

void OpenMp::runShared(bool isMaster, const RunBody& runBody) {
  if (!team_ || team_->isInSharedConstruct || team_->nestedRegionCount > 0) return runBody();
  IrBuilder& builder = executor_.builder_;
  Loop marker{.id = builder.nest.loopCount++};
  team_->region.markers.insert(marker.id);
  team_->isInSharedConstruct = true;
  team_->isInMaster = isMaster;
  const std::vector<int>& writeLog = executor_.variables_.writeLog;
  const auto firstWrite = std::ssize(writeLog);
  builder.emitInto(marker.body, runBody);
  team_->slotsWrittenOnce.insert(writeLog.begin() + firstWrite, writeLog.end());
  team_->isInSharedConstruct = team_->isInMaster = false;
  if (isMaster)
    transformExprs(marker.body, [&](Expr& expr) {
      expr = substitute(expr, team_->region.threadIndex, makeConstant(0));
    });
  builder.append(std::move(marker));
}

// The shared integers whose values depend on how many threads have run before, as after `count++`.
std::set<int> OpenMp::findRacingIntegers(const RunBody& runBody) {
  VariableTable& variables = executor_.variables_;
  const SymbolicState before = variables.state;
  const int firstInnerSlot = variables.count();
  const auto firstWrite = std::ssize(variables.writeLog);
  const auto runOneThread = [&] {
    const auto valuesBefore = variables.state.values;
    executor_.builder_.emitAndDiscard(runBody);
    const std::set written(variables.writeLog.begin() + firstWrite, variables.writeLog.end());
    mergeThreadValues(firstInnerSlot, written, valuesBefore);
    std::map<int, std::optional<Expr>> values;
    for (const int slot : written)
      if (variables.outlives(slot, firstInnerSlot) &&
          variables[slot].type.is(SourceType::Kind::Integer))
        values[slot] = getScalarPosition(variables.getValue(slot));
    return values;
  };
  const std::size_t firstRead = variables.readLog.size();
  const auto afterFirst = runOneThread();
  std::set<int> racing;
  // A value that a thread reads and then changes, such as the index of a work queue, is not the one
  // that the next thread reads.
  for (std::size_t i = firstRead; i < variables.readLog.size(); ++i) {
    const int slot = variables.readLog[i];
    if (!afterFirst.contains(slot) || team_->slotsWrittenOnce.contains(slot)) continue;
    const SymbolicValue& initial =
        before.values.contains(slot) ? *before.values.at(slot) : variables[slot].initial;
    const auto writes = variables.writeLog.begin();
    if (afterFirst.at(slot) != getScalarPosition(initial) &&
        !std::ranges::contains(writes + firstWrite, writes + variables.writeCountsAtRead[i], slot))
      racing.insert(slot);
  }
  if (!afterFirst.empty())
    for (const auto& [slot, value] : runOneThread())
      if (afterFirst.contains(slot) && afterFirst.at(slot) != value) racing.insert(slot);
  variables.state = before;
  return racing;
}

// Sets the variables that the region has written to the values that they have after it.
void OpenMp::mergeThreadValues(
    int firstInnerSlot, const std::set<int>& writtenSlots,
    const std::map<int, std::shared_ptr<const SymbolicValue>>& valuesBefore) {
  VariableTable& variables = executor_.variables_;
  for (const int slot : writtenSlots) {
    if (!variables.outlives(slot, firstInnerSlot)) continue;
    const SymbolicValue oldValue =
        valuesBefore.contains(slot) ? *valuesBefore.at(slot) : variables[slot].initial;
    const SymbolicValue value = variables.getValue(slot);
    const std::optional<Expr> scalarPosition = getScalarPosition(value);
    if (team_->directive->isPrivate(variables[slot].name))
      variables.setValue(slot, oldValue);
    else if (const auto shared = scalarPosition
                                     ? findSharedValue(*scalarPosition, getScalarPosition(oldValue),
                                                       team_->region.threadIndex)
                                     : std::nullopt)
      variables.setValue(slot, setScalarPosition(value, *shared));
    else if (scalarPosition || value.index)
      variables.invalidateValue(slot);
  }
  variables.state.firstLoads.clear();
}

void OpenMp::runParallel(const OpenMpDirective& directive, const RunBody& runBody) {
  IrBuilder& builder = executor_.builder_;
  VariableTable& variables = executor_.variables_;
  const int id = builder.nest.loopCount++;
  const auto clause = directive.findClause("num_threads");
  const std::optional<Expr> size = clause ? evaluateClause(*clause) : getDefaultTeamSize();
  const bool isSizeKnown = size && dependsOnlyOnSizes(*size) && !directive.findClause("if");
  // A team size of 0 stands for one that is not known. It is an error only if the work needs it.
  team_ = {.region = {.threadIndex = makeSymbol(Op::InductionVariable, id),
                      .teamSize = isSizeKnown ? *size : makeConstant(0),
                      .range = builder.currentRange},
           .directive = &directive};
  const bool isReplicated = !directive.hasConstruct(sharedConstructs);
  if (isReplicated) builder.loops.push_back({id, team_->region.teamSize});
  const std::set<int> racing = isReplicated ? findRacingIntegers(runBody) : std::set<int>{};
  for (const int slot : racing) {
    variables.spill(slot);
    variables.invalidateValue(slot);
  }
  const auto valuesBefore = variables.state.values;
  const int firstInnerSlot = variables.count();
  const auto firstWrite = std::ssize(variables.writeLog);
  Block body;
  builder.emitInto(body, runBody);
  if (isReplicated) builder.loops.pop_back();
  mergeThreadValues(firstInnerSlot,
                    {variables.writeLog.begin() + firstWrite, variables.writeLog.end()},
                    valuesBefore);
  for (const int slot : racing) variables.invalidateValue(slot);
  if (addThreadLoops(builder, team_->region, body)) getTeamSize();
  for (Node& node : body) builder.append(std::move(node));
  team_.reset();
}

// Rejects a size that is not known.
Expr OpenMp::getTeamSize() {
  const ParallelRegion& region = team_->region;
  executor_.builder_.nest.dependsOnTeamSize = true;
  if (region.teamSize != makeConstant(0)) return region.teamSize;
  throw InputError(translateMessage("openmp.unknown-thread-count"),
                   translateMessage("openmp.unknown-thread-count-hint"), region.range);
}

Expr OpenMp::getDefaultTeamSize() {
  IrBuilder& builder = executor_.builder_;
  if (requestedSizeSlot_)
    if (const SymbolicValue requested = executor_.variables_.read(*requestedSizeSlot_);
        requested.index)
      return *requested.index;
  Size size{.name = "omp_threads",
            .origin = Size::Origin::Threads,
            .maxValue = 4096,
            .accessPath = "omp_get_max_threads()"};
  if (const auto known = std::ranges::find(builder.nest.sizes, size.origin, &Size::origin);
      known != builder.nest.sizes.end())
    return makeSymbol(Op::Size, static_cast<int>(known - builder.nest.sizes.begin()));
  // The kernel's caller may set it.
  for (const FunctionInfo* function : executor_.program_.functions())
    function->body.forEachDescendant([&](const AstNode& node) {
      if (function == executor_.kernel_ || !node.is(CXCursor_CallExpr) ||
          node.name != "omp_set_num_threads")
        return;
      const auto numbers = SymbolicExecutor(executor_.program_, executor_.settings_)
                               .evaluateArgument(node[0])
                               .values;
      if (!numbers.empty() && numbers[0] > 0) size.value = numbers[0];
    });
  return builder.getOrAddSize(std::move(size));
}

std::optional<Expr> OpenMp::evaluateClause(Tokens words) {
  if (words.size() == 3 && words[0] == "omp_get_max_threads") return getDefaultTeamSize();
  if (words.size() != 1) return std::nullopt;
  if (words[0].isName()) return evaluateName(words[0].text);
  return parseInteger(words[0].text).transform(makeConstant);
}

std::optional<Expr> OpenMp::evaluateName(std::string_view name) {
  const TranslationUnit& unit = executor_.program_.unit();
  if (const Token* macro = unit.findUniqueMacroDefinition(name)) {
    const Tokens body = Tokens(macro->words).subspan(2);
    if (body.size() != 1 && (body.size() != 3 || body[0] != "(")) return std::nullopt;
    const auto value = parseInteger(body[body.size() / 2].text);
    if (!value) return std::nullopt;
    return executor_
        .makeConstantSize({.name = std::string(name),
                           .origin = Size::Origin::Macro,
                           .requiresReparse = unit.isTestedByPreprocessor(name),
                           .definition = unit.findTextSpan(body)},
                          SymbolicValue::makeLiteral(makeConstant(*value)))
        .index;
  }
  const int slot = executor_.findSlotByName(name);
  return slot < 0 ? std::nullopt : getScalarPosition(executor_.variables_.getValue(slot));
}

std::optional<SymbolicValue> OpenMp::evaluateCall(const AstNode& call) {
  IrBuilder& builder = executor_.builder_;
  if (call.name == "omp_set_num_threads" && call.children.size() == 1) {
    if (!requestedSizeSlot_)
      requestedSizeSlot_ =
          executor_.variables_.declare({.name = "omp_threads",
                                        .type = SourceType::makeNumeric(ScalarType::Integer),
                                        .hasGlobalLifetime = true});
    executor_.variables_.write(*requestedSizeSlot_, executor_.evaluateRvalue(call[0]));
    return SymbolicValue{};
  }
  if (!isInWordList(call.name, "omp_get_thread_num omp_get_num_threads omp_get_max_threads"))
    return std::nullopt;
  builder.nest.dependsOnTeamSize = true;
  if (call.name == "omp_get_max_threads") return SymbolicValue::makeInteger(getDefaultTeamSize());
  const bool isIndex = call.name == "omp_get_thread_num";
  if (!team_)
    builder.addAssumption(
        makeMessage("source.outside-parallel-region", {{"line", builder.currentRange.line}}));
  if (!team_ || team_->nestedRegionCount > 0)
    return SymbolicValue::makeInteger(makeConstant(isIndex ? 0 : 1));
  if (!isIndex) return SymbolicValue::makeInteger(getTeamSize());
  return SymbolicValue::makeInteger(team_->isInMaster ? makeConstant(0)
                                                      : team_->region.threadIndex);
}

} // namespace rafter::frontend
