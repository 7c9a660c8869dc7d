#pragma once

#include "core/frontend/clang/ast_node.h"
#include "core/frontend/execute/symbolic_value.h"
#include "core/frontend/nest/thread_loops.h"
#include "core/frontend/text/openmp_directives.h"

namespace rafter::frontend {

class SymbolicExecutor;

// Translates OpenMP regions so that the work of all their threads is counted.
class OpenMp {
public:
  explicit OpenMp(SymbolicExecutor& executor) : executor_(executor) {}

  using RunBody = std::function<void()>;

  // False if no directive changes how often `statement` runs. The caller then runs it.
  bool runConstruct(const AstNode& statement, const RunBody& runBody);

  bool isWorksharingLoop(const AstNode& loop);

  // Null unless `call` reads or sets a thread number or the size of a team.
  std::optional<SymbolicValue> evaluateCall(const AstNode& call);

private:
  struct Directives {
    std::vector<OpenMpDirective> before;
    bool endsWithBarrier = false; // of a compound statement
  };
  struct Team {
    ParallelRegion region;
    const OpenMpDirective* directive = nullptr;
    bool isInSharedConstruct = false;
    bool isInMaster = false;
    int nestedRegionCount = 0;
    std::set<int> slotsWrittenOnce = {}; // in a construct such as single
  };

  const Directives& getDirectives(const AstNode& statement);
  void runDirectives(std::span<const OpenMpDirective> directives, const RunBody& runBody);
  void runParallel(const OpenMpDirective& directive, const RunBody& runBody);
  void rejectNestedTeam() const;
  void runShared(bool isMaster, const RunBody& runBody);
  std::set<int> findRacingIntegers(const RunBody& runBody);
  void mergeThreadValues(int firstInnerSlot, const std::set<int>& writtenSlots,
                         const std::map<int, std::shared_ptr<const SymbolicValue>>& valuesBefore);
  Expr getDefaultTeamSize();
  Expr getTeamSize();
  std::optional<Expr> evaluateClause(Tokens words);
  std::optional<Expr> evaluateName(std::string_view name);

  SymbolicExecutor& executor_;
  CursorMap<Directives> directives_;
  std::set<const Token*> openDirectives_;
  std::optional<Team> team_;
  std::optional<int> requestedSizeSlot_; // holds the argument of omp_set_num_threads
};

} // namespace rafter::frontend
