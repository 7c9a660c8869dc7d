#pragma once

#include "core/frontend/fortran/arithmetic.h"
#include "core/frontend/fortran/directives.h"

#include <span>
#include <utility>

// Executes one procedure symbolically, and emits its loop nest. Calls are inlined, an array
// statement becomes loops in column-major order, and the subscripts of a(i, j) are stored as
// [j][i].
namespace rafter::frontend::fortran {

struct ExecutorSettings {
  SizeOverrides explicitSizes, callSiteSizes;
  bool isSnippet = false; // statements with no declarations
  std::map<std::string, std::string> snippetTypes;
  std::string_view text; // as it was parsed
  bool isFixedForm = false;
};

bool isIntrinsicName(const std::string& name); // of a function that takes real arguments

class Executor {
public:
  Executor(const Program& program, const Directives& directives, const ExecutorSettings& settings)
      : program_(program), directives_(directives), settings_(settings),
        builder_(settings.explicitSizes, settings.callSiteSizes), arithmetic_(builder_) {}

  // With `lines`, the statements before them only give values to sizes and bounds.
  LoopNest translate(const Scope& procedure, std::optional<LineRange> lines);

  // The sizes that `call`, a CallStmt of `caller`, passes to `callee`, by their access paths.
  SizeOverrides evaluateCallSizes(const Scope& caller, const SyntaxNode& call, const Scope& callee);

private:
  struct Slot {
    std::string name;
    Type type;
    int loop = -1;
    int variable = -1;
    bool isExternal = false;
    Size::Origin origin = Size::Origin::Assumed; // of the size that stands for its initial value
    std::optional<std::int64_t> defaultValue;
    std::optional<Expr> initialValue; // used in place of a size
  };
  // An integer that is absent from `values` is a size. A null value is data in its Variable.
  struct State {
    std::map<int, std::optional<Value>> values;
    std::vector<std::pair<Access, Expr>> integerLoads;
    Expr exitCondition;      // true where the innermost loop was left
    std::set<int> exitSlots; // that have another value on the paths that left it
  };
  struct Continuation {
    std::span<const SyntaxNode> statements;
    const Continuation* outer = nullptr;
    Frame* frame = nullptr;
  };
  struct LoopParts {
    std::string variableName;
    std::optional<Expr> tripCount;
    std::function<Expr()> test; // of a do while loop
    std::function<void(const Expr& iteration)> body;
    std::function<void()> finish; // after the last iteration, unless the loop can exit early
    Pragmas pragmas;
    const SyntaxNode* node = nullptr; // null if the body assigns no integer variable
  };
  struct LoopPlan {
    std::map<int, std::optional<Expr>> recurrences;    // by slot: its value as an iteration starts
    std::vector<std::optional<Expr>> tests, exitTests; // true while it continues; null if data
    std::set<int> exitSlots;
    Expr tripCount;
    bool hasDataDependentExit = false;
  };
  struct Argument {
    std::string keyword;
    const SyntaxNode* node = nullptr;
  };
  struct Binding {
    Entity* entity = nullptr; // if the argument is a whole variable
    Reference reference;
  };
  struct Component {
    Type type;
    std::int64_t offset = 0;
    std::vector<Dimension> dimensions;
  };
  struct Layout {
    std::map<std::string, Component> components;
    std::int64_t bytes = 0, alignment = 1;
    std::int64_t unitBytes = 0; // of the elements of its first array component, if it has one
    ScalarType scalar = ScalarType::Integer;
  };
  using Arguments = std::vector<Argument>;
  using Associations = std::map<Entity*, Entity>; // each pointer, and a copy of it
  using Work = std::function<void()>;
  using ElementFunction = std::function<Value(const std::vector<Value>&)>;

  // entities.cpp
  Frame& createFrame(const Scope& scope, bool isExternal);
  Frame& getFrame(const Scope& scope);
  Entity* findEntity(const std::string& name);
  Entity& getEntity(const SyntaxNode& name, std::size_t rank = 0);
  Entity& getEntityInFrame(Frame& frame, const std::string& name);
  Entity& declareSnippetName(const std::string& name, std::size_t rank);
  void instantiate(Entity& entity, Frame& frame, const std::string& name);
  Value evaluateParameter(const Entity& entity, Type type);
  Type resolveType(const SyntaxNode* specification, const std::string& name);
  int evaluateKind(const SyntaxNode& node, int defaultKind);
  std::vector<Dimension> evaluateShape(const SyntaxNode& specification);
  Layout computeLayout(Type type);
  Reference createScalar(const std::string& name, Type type, bool isExternal, int loop);
  Reference createArray(const std::string& name, Type type, std::vector<Dimension> dimensions,
                        Array::StorageKind storageKind);

  // references.cpp
  Entity* findDesignatedEntity(const SyntaxNode& node);
  std::optional<Reference> resolveReference(const SyntaxNode& node);
  Reference selectComponent(Reference base, const SyntaxNode& name);
  Reference applySubscripts(Reference base, const std::vector<const SyntaxNode*>& subscripts);
  static Reference selectElement(Reference base, const Indices& indices);
  std::optional<Expr>& getAxisExtent(const Reference& reference, std::size_t dimension);
  Expr getExtent(const Reference& reference, std::size_t dimension);
  Operation makeAccess(const Reference& reference, Operation::Kind kind);
  Value read(const Reference& reference);
  void write(const Reference& reference, const Value& value);
  Value getInitialValue(int slot);
  Value makeSizeValue(int slot);
  void assumeSize(int slot, const Expr& size);
  void forgetValue(int slot);

  // expressions.cpp
  Operand evaluate(const SyntaxNode& node);
  std::optional<Value> evaluateLiteral(const SyntaxNode& node);
  Operand inspect(const SyntaxNode& node);
  Value evaluateScalar(const SyntaxNode& node);
  Expr evaluateInteger(const SyntaxNode& node);
  std::int64_t evaluateConstant(const SyntaxNode& node);
  Operand evaluateConstructor(const SyntaxNode& node);
  Operand makeOperand(const Reference& reference);
  Operand mapElements(Type type, std::vector<Operand> inputs, const ElementFunction& function);
  std::vector<Expr> unifyShapes(const std::vector<const Operand*>& operands);

  // assignments.cpp
  void executeAssignment(const SyntaxNode& node);
  void assignOperand(const Reference& target, const Operand& value, bool mayOverlap = true);
  void copyObject(const Reference& target, const Reference& source);
  Reference createTemporary(const Operand& value);
  Operand storeUnlessReference(const Operand& value);
  void emitElementLoops(const std::vector<Expr>& shape,
                        const std::function<void(const Indices&)>& body, bool isParallel = false);
  void executeWhere(const SyntaxNode& node);
  void executeAllocate(const SyntaxNode& node);
  void allocateEntity(Entity& entity, std::vector<Dimension> dimensions);

  // pointers.cpp
  Associations saveAssociations() const;
  const Entity& getAssociation(const Associations& associations, Entity* pointer) const;
  void restoreAssociations(const Associations& associations);
  void mergeAssociations(const Associations& other);
  void associatePointer(Entity& pointer, const Reference& target, bool isUnallocated);
  void executePointerAssignment(const SyntaxNode& node);
  void executeMoveAlloc(const Arguments& arguments);
  void emitIterations(const Expr& iteration, const Work& body);

  // intrinsics.cpp and array_intrinsics.cpp
  static const SyntaxNode* findArgument(const Arguments& arguments, std::size_t position,
                                        std::string_view keyword);
  const SyntaxNode& getArgument(const Arguments& arguments, std::size_t position,
                                std::string_view keyword);
  std::optional<Operand> evaluateIntrinsic(const std::string& name, const Arguments& arguments);
  std::optional<Value> evaluateInquiry(const std::string& name, const Arguments& arguments);
  std::optional<Operand> evaluateConversion(const std::string& name, const Arguments& arguments);
  Value emitElementalCall(const std::string& name, Type type, const std::vector<Value>& inputs);
  std::size_t evaluateDimension(const SyntaxNode& node, std::size_t rank);
  Operand evaluateReduction(const std::string& name, const Arguments& arguments);
  Operand evaluatePermutation(const std::string& name, const Arguments& arguments);
  void emitLibraryProduct(const Operand& left, const Operand& right, const Reference& product);
  Reference emitMatrixProduct(const Arguments& arguments, const Reference* target);

  // calls.cpp
  static Arguments listArguments(const SyntaxNode& call);
  const Scope* selectProcedure(const std::string& name, const Arguments& arguments);
  Operand evaluateCall(const SyntaxNode& call);
  void executeCall(const SyntaxNode& call);
  void executeUnknownCall(const std::string& name, const Arguments& arguments);
  std::map<std::string, const SyntaxNode*> matchArguments(const Scope& callee,
                                                          const Arguments& arguments);
  Operand callProcedure(const Scope& callee, const Arguments& arguments);
  Operand inlineProcedure(const Scope& callee, const std::map<std::string, Binding>& bindings);
  void bindArrayArgument(Entity& dummy);
  Reference storeInVariable(const std::string& name, const Value& value);

  // loops.cpp
  Expr computeDoTripCount(const Expr& first, const Expr& last, const Expr& step);
  void executeDo(const SyntaxNode& node);
  void executeCountedLoop(const SyntaxNode& control, const Reference& variable, LoopParts parts,
                          const Work& body);
  void executeConcurrent(const SyntaxNode& header, const SyntaxNode& body, Pragmas pragmas,
                         const Work& work);
  void executeForall(const SyntaxNode& header, const SyntaxNode& statement);
  LoopPlan buildLoopPlan(const LoopParts& parts, int id);
  void solveTripCount(const LoopParts& parts, LoopPlan& plan, const Expr& iteration);
  Expr assumeTripCount(const std::string& variableName);
  void emitLoop(const LoopParts& parts);
  void emitLoopNode(const LoopParts& parts, int id, const Expr& tripCount, const Work& body);
  Expr addTripCountSize(const std::string& name, const std::string& accessPath);

  // statements.cpp
  void executeBlock(const SyntaxNode& block);
  void executeStatements(Continuation rest);
  bool executeStatement(const SyntaxNode& node, const Continuation& rest);
  void executeSelection(const SyntaxNode& node, const Continuation& rest);
  void executeJump(const SyntaxNode& node, const Continuation& rest);
  void executeInputOutput(const SyntaxNode& node);
  void executeBranch(const Expr& condition, const Work& then, const Work& otherwise);
  Frame& enterBlock(const SyntaxNode& node);

  // run_inputs.cpp
  class RunCallerWriter;
  class RunInputWriter;
  void writeRunDriver(const Scope& procedure);

  // executor.cpp
  void enterKernel(const Scope& procedure, bool isExternal);
  void executeLines(const SyntaxNode& block, LineRange lines, const Work& selected = {});
  void skipStatement(const SyntaxNode& node);
  void forgetAssignedVariables(const SyntaxNode& node);
  void forgetAssignedVariables(const SyntaxNode& node, std::set<const Scope*>& visited);
  void enterNode(const SyntaxNode& node);
  [[noreturn]] void reject(const std::string& message, const std::string& hint) const {
    builder_.reject(message, hint);
  }

  const Program& program_;
  const Directives& directives_;
  const ExecutorSettings& settings_;
  IrBuilder builder_;
  Arithmetic arithmetic_;
  State state_;
  State entryState_; // these three as the selected lines start
  const Frame* entryFrame_ = nullptr;
  std::size_t entryFrameCount_ = 0;
  std::deque<Frame> frames_;
  std::deque<Entity> entities_;
  std::vector<Slot> slots_;
  std::map<const Scope*, Frame*> staticFrames_;
  std::map<std::string, Entity*> commonEntities_;
  Associations initialAssociations_; // before the first pointer assignment to each
  std::set<int> splitArrays_;        // of a type with array components: one more, innermost, extent
  std::map<const SyntaxNode*, std::set<int>> modifiedSlots_; // by loop
  std::map<std::string, Message> sizeAssumptions_;           // stated if the size is used
  std::set<std::string> snippetIntegers_;
  std::vector<const Scope*> callStack_;
  Frame* frame_ = nullptr;
  const SyntaxNode* innermostDo_ = nullptr; // in the current procedure
  bool isSkipping_ = false;                 // the statements before the selected lines
  int branchDepth_ = 0;
  int worksharingDepth_ = 0;
  int nestingDepth_ = 0;
  int placeholderCount_ = 0;
  int stepCount_ = 0;
};

// Sets a variable for the lifetime of this object.
template <typename T> class ScopedValue {
public:
  ScopedValue(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  ~ScopedValue() { variable_ = std::move(saved_); }
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;

private:
  T& variable_;
  T saved_;
};

} // namespace rafter::frontend::fortran
