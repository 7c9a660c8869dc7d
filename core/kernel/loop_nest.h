#pragma once

#include "core/base/diagnostic.h"
#include "core/base/file_signatures.h"
#include "core/base/message.h"
#include "core/kernel/source.h"
#include "core/machine/precision.h"
#include "core/symbolic/expr.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

// A language-independent kernel: loops and branches over single operations.
//
// Calls are inlined, pointers are resolved to arrays, complex arithmetic is expanded into real
// operations, and an operation on literals alone is one Constant. Loops are normalized, so
//
//   for (i = 1; i < n - 1; i++) s += a[i];
//
// is Loop{tripCount: n - 2}[ReadVariable s, Load a[iv + 1], Add, WriteVariable s], where iv is the
// induction variable. Arithmetic on sizes and induction variables is an Expr, not an Operation.
// Every reference in the source is one Load or Store, in evaluation order: the counting rule
// decides which of them stay in registers.
namespace rafter::inline kernel {

using symbolic::Expr;
using symbolic::makeConstant;
using symbolic::SizeValues;

// By increasing precision. Integer arithmetic is not counted, and Integer is the type of every
// integer array and variable. Int8 is the type of the multiply-adds of an 8-bit dot product or
// matrix instruction, which count like flops. Tf32 is the type of operations only.
enum class ScalarType : std::uint8_t {
  Integer,
  Int8,
  Fp8,
  BFloat16,
  Half,
  Tf32,
  Float,
  Double,
  LongDouble
};

// Bytes of LoopNest::wrappedSource, or of one of LoopNest::wrappedHeaders.
struct TextSpan {
  std::string header;
  int begin = 0;
  int end = 0;
};

// Replaces `span`, or inserts if it is empty. No edit adds a line, so diagnostics keep their line
// numbers.
struct SourceEdit {
  TextSpan span;
  std::string text;
};

// Where an instrumented call can count how often a part of the source executes.
struct InstrumentationSite {
  TextSpan span; // an expression, or the body of a loop
  bool isLoopBody = false;
  int flops = 0; // of all the operations that one execution of the expression stands for
};

struct Size {
  // Threads is the size of an OpenMP team for which the code gives no number.
  enum class Origin : std::uint8_t { Parameter, Macro, Constant, Launch, Assumed, Threads };
  std::string name;
  Origin origin = Origin::Parameter;
  std::optional<std::int64_t> value;  // from the source: a definition, or the argument at a call
  std::int64_t maxValue = INT64_MAX;  // of its type
  bool requiresReparse = false;       // the nest contains its value as a constant, not as a symbol
  std::string accessPath;             // "n", "grid->rows", "x.size()"
  std::optional<TextSpan> definition; // the text of its value in the source
};

enum class AddressSpace : std::uint8_t { Global, Local, Private };

struct Array {
  // RowPointers is double**. Inline is a global or member array. KernelAllocated is created by the
  // kernel itself.
  enum class StorageKind : std::uint8_t {
    Pointer,
    RowPointers,
    Inline,
    Container,
    KernelAllocated
  };
  std::string name; // its access path: "a", "matrix->values"
  ScalarType scalar = ScalarType::Double;
  int elementBytes = 8;                      // a whole struct or vector, where it is one
  std::vector<std::optional<Expr>> extents;  // outermost first; null where the source gives none
  AddressSpace space = AddressSpace::Global; // Private: declared inside the kernel
  bool mayAlias = false;                     // a pointer without `restrict`
  StorageKind storageKind = StorageKind::Pointer;
  int declaredInLoop = -1; // the innermost loop whose body declares it
};

struct Variable {
  std::string name;
  ScalarType scalar = ScalarType::Double;
  int declaredInLoop = -1;
};

struct Access {
  int array = 0;
  std::vector<Expr> subscripts; // one for each extent
  int offset = 0;               // of a struct's field or vector's lane, in bytes
  int bytes = 8;
  bool operator==(const Access&) const = default;
};

struct Operation {
  enum class Kind : std::uint8_t {
    Constant,      // a literal, or the value of `index`
    ReadVariable,  // of `variable`
    WriteVariable, // inputs: the value
    Load,          // of `access`
    Store,         // inputs: the value
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    SquareRoot,
    Fma,
    MathCall, // of `text`
    Negate,
    Abs,
    MinMax,
    Compare,
    Select, // inputs: condition, then, else
    Convert,
    Bitwise,
  };
  int id = 0; // unique in the nest
  Kind kind = Kind::Constant;
  ScalarType scalar = ScalarType::Double; // the type it is carried out in
  int lanes = 1;                          // of a vector type
  std::vector<int> inputs;                // ids of earlier operations in this or an enclosing block
  int variable = -1;
  std::optional<Access> access;
  std::optional<Expr> index;
  int instrumentationSite = -1; // of a flop: indexes LoopNest::instrumentationSites; -1 with none
  std::string text;             // the function's name, or the reference as written: "now[i - 1][j]"
  SourceRange range; // in the kernel's own file: the call, for an operation from a header
  // A Load or Store that is never elided, or a Constant that stands for an unknown value such as
  // the result of rand(). Its result may differ at each execution.
  bool isVolatile = false;
  // Matrix for the arithmetic of a matrix product that a library or a matrix instruction does.
  ComputeUnit unit = ComputeUnit::Vector;
  bool isFirstTouch = false; // a Store that fills an array that was just allocated
  bool isAtomic = false;     // the Store of an atomic update; it is volatile too
};

struct Node;
using Block = std::vector<Node>;

struct Pragmas {
  std::optional<std::int64_t> unroll; // 0: fully
  bool ivdep = false;
  std::vector<int> ivdepArrays; // empty: all
  std::optional<std::int64_t> safelen;
  bool ompParallel = false;
};

// The index in a grid that the induction variable of a work-item loop stands for.
struct GridIndex {
  // Item is a thread's index in the grid, Group that of its block, and Local its index in the
  // block. Stride is the counter of a grid-stride loop, over the iterations of all threads.
  enum class Role : std::uint8_t { Item, Group, Local, Stride };
  Role role = Role::Item;
  int axis = 0; // 0 is x
};

// What executes a loop of a Python kernel. A loop of any other language, or of Numba, is Compiled.
enum class LoopRuntime : std::uint8_t {
  Compiled,
  Interpreter,
  NumPy,          // one pass of an array operation, on one core
  FusedNumPy,     // the loop that a compiler would make of a statement's passes
  ThreadedLibrary // BLAS, PyTorch or JAX
};

struct Loop {
  int id = 0; // from 0 to LoopNest::loopCount - 1
  std::string inductionVariableName;
  Expr tripCount;              // negative means zero; contains no Data
  bool isWorkItemLoop = false; // stands for one dimension of an NDRange or a CUDA grid
  Pragmas pragmas;
  int instrumentationSite = -1; // of its body: indexes LoopNest::instrumentationSites; -1 with none
  Block body;
  SourceRange range;
  std::string algorithm; // "transform" for the loop of std::transform; empty for a loop statement
  bool isThreadTeam = false;  // one iteration for each thread of an OpenMP region
  bool isInitializer = false; // stores the initial values of the array that it is named after
  std::optional<GridIndex> gridIndex; // of a work-item loop
  bool hasBarrier = false;            // other threads see and change memory between iterations
  LoopRuntime runtime = LoopRuntime::Compiled;
};

struct Branch {
  Expr condition; // contains Data if the branch is data-dependent
  Block thenBlock;
  Block elseBlock;
  SourceRange range;
  bool swapsPointers = false; // both arms are the same loop body, with the pointers swapped in one
};

struct Node : std::variant<Operation, Loop, Branch> {
  using variant::variant;
};

// One parameter of the kernel's function: what a timed run needs in order to call it.
struct Parameter {
  std::string name;
  std::string type; // as the compiler spells it
  std::optional<int> array;
  std::optional<int> size;
};

// The type inferred for a name that a loop snippet leaves undeclared.
struct InferredDeclaration {
  std::string name;
  std::string type; // changed through KernelSource::types
  int dimensions = 0;
};

// One dimension of the NDRange or grid that a device kernel is counted for.
struct LaunchDimension {
  std::optional<Expr> workItemCount; // null if a grid-stride loop makes any count valid
  std::optional<Expr> groupSize;     // null if the kernel does not depend on it
  bool isGuarded = false;            // further work-items would do nothing
};

// How one dimension of the grid divides into blocks on a GPU, whether or not the code depends on
// it.
struct GridAxis {
  Expr blockSize = makeConstant(1);
  Expr firstThread;                // the index of the thread that runs iteration 0 of the Item loop
  std::optional<Expr> threadCount; // of the launch of a grid-stride loop, if the source gives it
};

// How a run reaches code that a generated C call cannot: Python, Fortran, or some statements of a
// function.
struct RunDriver {
  std::vector<SourceEdit> edits; // of LoopNest::wrappedSource
  std::string plan;              // Python: JSON that says what replaces each input of the code
  std::vector<Expr> values;      // of sizes alone; `edits` and `plan` refer to them by index
  std::vector<int> arrays;       // likewise; each indexes LoopNest::arrays, or is -1 if unused
  std::optional<Diagnostic> rejection; // why the code cannot be run as it is counted
};

struct LoopNest {
  std::string function;
  Language language = Language::C;
  std::vector<Size> sizes;
  std::vector<Array> arrays;
  std::vector<Variable> variables;
  std::vector<Parameter> parameters;
  std::vector<InferredDeclaration> inferredDeclarations;
  // The code as parsed: a loop snippet wrapped in a function, and -D applied.
  std::string wrappedSource;
  std::map<std::string, std::string> wrappedHeaders;
  std::vector<std::string> languageFlags; // it was parsed under these: "-std=gnu17", "-fopenmp"
  std::string headersHash;                // of the local headers as they were read; empty with none
  std::string callee;                     // "solver::step<double>"; empty where it needs an object
  std::optional<LineRange> lines;         // set if only these lines of `function` are counted
  bool returnsValue = false;
  int bodyEnd = 0;                      // the offset in wrappedSource of its closing brace
  std::vector<std::string> outerLocals; // the names that its outermost block declares
  std::optional<std::vector<std::string>> setupParameters; // if the file has a function `setup`
  RunDriver driver;
  std::vector<LaunchDimension> launch;
  std::vector<GridAxis> gridAxes; // empty unless it is a device kernel
  bool dependsOnTeamSize = false; // a run must not limit the number of OpenMP threads
  std::vector<InstrumentationSite>
      instrumentationSites; // empty unless control flow is data-dependent
  Block body;
  int loopCount = 0;
  int operationCount = 0;
  std::vector<Message> assumptions;
};

struct ParseResult {
  std::optional<LoopNest> nest; // null after any error
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> functions;         // those the user may pick
  std::map<std::string, std::string> headers; // the local headers it read, for KernelSource
  FileSignatures
      headerSignatures; // every path searched for a header; a change makes this result stale
  std::vector<KernelCandidate> kernels; // the most likely kernel first; filled after errors too
  std::optional<int> selectedKernel;    // indexes `kernels`; null for other lines
};

} // namespace rafter::inline kernel
