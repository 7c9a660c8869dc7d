#pragma once

#include "core/kernel/loop_nest.h"

#include <clang-c/Index.h>

namespace rafter::frontend {

std::string takeClangString(CXString text); // disposes of `text`
std::string getCursorName(CXCursor cursor);
std::vector<CXCursor> getCursorChildren(CXCursor cursor);
bool isFromLibrary(CXCursor declaration);

struct RecordField;

// The properties of a type that affect counting. A reference is its referent's type, and an
// iterator is a pointer.
struct SourceType {
  enum class Kind : std::uint8_t {
    Other,
    Integer,
    FloatingPoint,
    Vector, // OpenCL's float4 and the like
    Complex,
    Record,
    Pointer,
    Array,
    Container, // std::vector, array, span, valarray and smart pointers
  };
  Kind kind = Kind::Other;
  ScalarType scalar = ScalarType::Integer;
  int lanes = 1;
  std::int64_t bytes = 0; // 0 where it is not fixed
  bool isUnsigned = false;
  bool isReference = false;
  CXType clangType{};
  int arrayRank = 0; // if not 0, this is an array of `clang` with that many dimensions

  static SourceType fromClang(CXType type);
  static SourceType makeNumeric(ScalarType scalar, int lanes = 1);
  static SourceType makeArray(const SourceType& element, int rank);

  bool is(Kind other) const { return kind == other; }
  bool isNumber() const { return is(Kind::Integer) || is(Kind::FloatingPoint) || is(Kind::Vector); }
  bool hasElements() const { return is(Kind::Pointer) || is(Kind::Array) || is(Kind::Container); }
  bool hasFields() const { return is(Kind::Complex) || is(Kind::Record); }
  bool isBool() const { return clangType.kind == CXType_Bool; }
  bool ownsElements() const; // a copy of it copies them

  SourceType getElementType() const;
  SourceType getInnermostType() const; // the element under all dimensions
  int countDimensions() const;
  std::optional<std::int64_t> getFixedLength() const; // of a fixed array
  std::int64_t getMaxValue() const;
  std::vector<RecordField> getFields() const; // without those of a base class
  bool inheritsFields() const;
  std::string getSpelling() const;
  std::string getLibraryName() const; // "vector" for std::vector<double>; empty for a user's type
};

struct RecordField {
  std::string name;
  SourceType type;
  std::int64_t offset = 0;
  CXCursor declaration = clang_getNullCursor();
};

} // namespace rafter::frontend
