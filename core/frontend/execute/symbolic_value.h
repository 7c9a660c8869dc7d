#pragma once

#include "core/frontend/clang/types.h"
#include "core/frontend/nest/ir_builder.h"

#include <memory>

namespace rafter::frontend {

struct SymbolicView;

// Where a pointer points: into an array, or at a variable. For double a[n][m], `a + i` has the
// subscripts {i} and `a[i] + j` has {i, j}. Arithmetic moves the last one.
struct SymbolicAddress {
  int array = -1;
  int slot = -1; // a variable; with an array too, the single struct that a parameter may point at
  std::vector<Expr> subscripts;
  Expr byteOffset; // bytes into the element
  bool isInsideElement =
      false; // arithmetic moves `byteOffset`: it points into a struct's member array
  std::vector<Expr> rowShape; // of a flat array that is seen as rows
  bool operator==(const SymbolicAddress&) const = default;

  Expr& position() { return isInsideElement ? byteOffset : subscripts.back(); }
  const Expr& position() const { return isInsideElement ? byteOffset : subscripts.back(); }
};

struct SymbolicValue {
  enum class Kind : std::uint8_t {
    Unknown,
    Number,
    Pointer, // or a container, whose length `index` may give
    Null,
    NewAllocation, // memory that nothing points to yet; `index` may give its bytes
    Aggregate,     // a struct or a complex number
  };
  Kind kind = Kind::Unknown;
  int operation = -1;        // that yields a number; -1 while it is only a literal or an `index`
  std::optional<Expr> index; // of every integer, and of a floating-point value that is integral
  bool isLiteral = false;
  SymbolicAddress address;
  std::vector<SymbolicValue> fields;
  std::vector<Expr> floorAndCeiling; // of a floating-point value such as n / 16.0 or log2(n)
  std::optional<Expr> nearest;       // likewise, rounded to nearest; only of a square root
  std::shared_ptr<const SymbolicView>
      view;                         // of a range adaptor, its iterator, a tuple or an mdspan
  std::optional<CXCursor> function; // that a function pointer points to

  static SymbolicValue makeLiteral(std::optional<Expr> integerValue = {}) {
    return {.kind = Kind::Number, .index = std::move(integerValue), .isLiteral = true};
  }
  static SymbolicValue makeInteger(Expr expr) {
    return {.kind = Kind::Number, .index = std::move(expr)};
  }
  static SymbolicValue makeResult(int operation) {
    return {.kind = Kind::Number, .operation = operation, .index = makeSymbol(Op::Data, operation)};
  }
  static SymbolicValue makePointer(SymbolicAddress target) {
    return {.kind = Kind::Pointer, .address = std::move(target)};
  }
  static SymbolicValue makeAggregate(std::vector<SymbolicValue> parts) {
    return {.kind = Kind::Aggregate, .fields = std::move(parts)};
  }

  bool is(Kind other) const { return kind == other; }
  bool isSymbolic() const { return is(Kind::Number) && operation < 0 && index; }
  bool isInArray() const { return is(Kind::Pointer) && address.array >= 0; }
};

// Something that can be read and assigned.
struct Lvalue {
  SourceType type;
  SymbolicAddress address;
  int vectorLanes = 0; // if it is some lanes of a vector variable: how many that has
  std::string text;
  SourceRange range;
  bool isVolatile = false; // each read and write goes to memory
  bool isAtomic = false;

  bool isVariable() const { return address.array < 0; }
};

} // namespace rafter::frontend
