#pragma once

#include "core/base/message.h"
#include "core/frontend/execute/memory_lowering.h"

namespace rafter::frontend {

// Any source loop, as three callbacks that can be translated repeatedly.
struct LoopCallbacks {
  std::function<SymbolicValue()> test;
  std::function<void()> body;
  std::function<void()> step;
  bool isPostTest = false;
  std::vector<int> likelyModifiedSlots; // saves trial iterations; the other slots are discovered
  std::string variableName;             // if it is not the variable that the test reads
  Pragmas pragmas;
  SourceRange range;
  bool isInitializer = false;
  bool isWorkItemLoop = false;
  std::string quotedCondition = translateMessage("c.loop-condition"); // for error messages
  bool hasRealBound = false; // it compares an integer variable with a floating-point value
  std::optional<std::int64_t> knownTripCount; // of a loop with a floating-point counter
};

// Lowers source loops to Loops with a trip count; see recurrence.h for the method.
class LoopLowering {
public:
  LoopLowering(IrBuilder& builder, VariableTable& variables, MemoryLowering& memory)
      : builder_(builder), variables_(variables), memory_(memory) {}

  // Returns the SymbolicState::pendingJump with which the loop ends, or null if data decide it.
  std::optional<Expr> lowerLoop(const LoopCallbacks& parts);
  void emitCountedLoop(const std::string& variableName, const Expr& tripCount,
                       const std::function<void(const Expr&)>& body, bool isInitializer = false);

  bool isTrial() const { return builder_.trialDepth > 0; }

private:
  // An integer or a pointer that the loop changes.
  struct LoopRecurrence {
    SymbolicValue initial, next;
    Expr placeholder;
    bool isRead = false;                 // before the iteration writes it
    bool isTested = false;               // by the loop's condition
    std::optional<Expr> closedFormValue; // its value or position, from the induction variable
    std::optional<int> swapSource;       // the slot that it is swapped with
    bool isLiveIn = false;               // an iteration reads it before it writes it
    // A pointer that points elsewhere after the first iteration: to `next`, or where the swapped
    // pointer `followedSlot` pointed in the iteration before.
    bool isRedirected = false;
    std::optional<int> followedSlot;
  };
  struct LoopPlan {
    Expr inductionVariable;
    std::map<int, LoopRecurrence> recurrences;
    Expr test, exitCondition, pendingJump;
    std::string quotedCondition;
    int firstOperation = 0;
    int firstArray = 0; // of those that the last trial iteration allocated
    Expr tripCount;
    int period = 1; // iterations until swapped pointers return to their initial values
    bool hasBreak = false;
    bool hasDataDependentExit = false;
    bool hasAssumedTripCount = false;
    bool accessesChannel = false;
  };

  // The trip count that each part of the loop's conditions allows.
  struct ExitLimits {
    std::vector<Expr> unconditional;
    std::vector<std::pair<Expr, Expr>>
        onEquality; // if the induction variable hits a value: whether, and when
    std::vector<std::pair<Expr, Expr>> guards; // if a condition fails from the start
    std::vector<Expr> dataDependent;           // the conditions with no static trip count
  };

  // loop_plan.cpp
  LoopPlan buildPlan(const LoopCallbacks& parts, int id);
  bool runTrialIteration(const LoopCallbacks& parts, LoopPlan& plan);
  void solveRecurrences(LoopPlan& plan);
  void findPointerSwaps(LoopPlan& plan) const;
  void findRedirectedPointers(LoopPlan& plan) const;
  std::optional<Expr> resolveInInductionVariable(const LoopPlan& plan, const Expr& expr) const;
  std::string selectInductionVariableName(const LoopCallbacks& parts, const LoopPlan& plan) const;

  // trip_count.cpp
  Expr normalizeTest(const LoopPlan& plan, const Expr& test) const;
  void addExitLimit(const LoopPlan& plan, const Expr& test, bool endsIteration,
                    ExitLimits& limits) const;
  void applyTypeRanges(LoopPlan& plan);
  void solveTripCount(const LoopCallbacks& parts, LoopPlan& plan);
  void assumeLimit(const LoopCallbacks& parts, LoopPlan& plan, ExitLimits& limits);
  bool assumeTripCount(LoopPlan& plan, const Expr& test, const std::string& variableName);
  bool isConvergenceTest(const LoopPlan& plan, const Expr& test) const;
  Expr addTripCountSize(const std::string& name, const std::string& accessPath);

  // loop_lowering.cpp
  void finishIteration(const LoopCallbacks& parts);
  static SymbolicValue getSwappedValue(const LoopPlan& plan, int slot, int phase);
  void emitIteration(const LoopCallbacks& parts, const LoopPlan& plan, int phase);
  void emitCopies(const Expr& condition, SourceRange range, const std::function<void()>& then,
                  const std::function<void()>& otherwise);
  void emitIterations(const LoopCallbacks& parts, const LoopPlan& plan);
  void emitSwapPhases(const LoopCallbacks& parts, const LoopPlan& plan, int phase);
  void emitLoop(const LoopCallbacks& parts, const LoopPlan& plan, int doneSlot);
  void setExitValues(const LoopPlan& plan, bool runsToCompletion);
  void emitExitTest(const LoopCallbacks& parts, const LoopPlan& plan, int doneSlot);
  std::optional<Expr> resolvePendingJump(const LoopPlan& plan) const;
  void invalidateChangedLoads();

  IrBuilder& builder_;
  VariableTable& variables_;
  MemoryLowering& memory_;
  int placeholders_ = 0;
};

// The value of an integer that is not data-dependent, or the position of a pointer.
std::optional<Expr> getScalarPosition(const SymbolicValue& value);
SymbolicValue setScalarPosition(SymbolicValue value, const Expr& scalarPosition);

} // namespace rafter::frontend
