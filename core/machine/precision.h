#pragma once

#include "core/base/enum_names.h"

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <string>

// The number formats and compute units. Each pair of the two can have its own roof.
namespace rafter::inline machine {

// The format in which arithmetic is done; operands may be stored in another. `Any` marks the single
// roof of a textbook machine, and `Other` a reference line in a format that is not listed.
enum class Precision : std::uint8_t { Fp32, Fp64, Tf32, Fp16, Bf16, Fp8, Int8, Any, Other };

struct NumberFormat {
  EnumName name;
  int elementBytes = 0; // 0: it labels a roof, and is not the format of a kernel
  // A machine with no rate for the format converts the operands, and computes in FP32.
  bool widensToFp32 = false;
};

constexpr NumberFormat getNumberFormat(Precision precision) {
  switch (precision) {
  case Precision::Fp32: return {{"fp32", "FP32"}, 4};
  case Precision::Fp64: return {{"fp64", "FP64"}, 8};
  case Precision::Tf32: return {{"tf32", "TF32"}, 4, true};
  case Precision::Fp16: return {{"fp16", "FP16"}, 2, true};
  case Precision::Bf16: return {{"bf16", "BF16"}, 2, true};
  case Precision::Fp8: return {{"fp8", "FP8"}, 1, true};
  case Precision::Int8: return {{"int8", "INT8"}, 1};
  case Precision::Any: return {{"any", "any precision"}};
  case Precision::Other: return {{"other"}};
  }
  return {};
}

constexpr EnumName getEnumName(Precision precision) {
  const NumberFormat format = getNumberFormat(precision); // GCC 13.3 rejects a temporary here
  return format.name;
}

constexpr const char* getPrecisionName(Precision precision) {
  return getEnumName(precision).displayName;
}

constexpr int getElementBytes(Precision precision) {
  return getNumberFormat(precision).elementBytes;
}

constexpr bool isNumberFormat(Precision precision) {
  return getElementBytes(precision) > 0;
}

// The precisions that a kernel can have, in declaration order.
inline constexpr auto numberFormats = [] {
  std::array<Precision, std::ranges::count_if(enumValues<Precision>, isNumberFormat)> formats{};
  std::ranges::copy_if(enumValues<Precision>, formats.begin(), isNumberFormat);
  return formats;
}();

// Vector stands for scalar and SIMD instructions, and Matrix for tensor cores, AMX and the like.
enum class ComputeUnit : std::uint8_t { Vector, Matrix };

constexpr EnumName getEnumName(ComputeUnit unit) {
  switch (unit) {
  case ComputeUnit::Vector: return {"vector"};
  case ComputeUnit::Matrix: return {"matrix"};
  }
  return {};
}

// Identifies a compute roof. A precision alone denotes that precision on the vector units.
struct ComputeMode {
  Precision precision;
  ComputeUnit unit;

  constexpr ComputeMode(Precision format = Precision::Fp64,
                        ComputeUnit computeUnit = ComputeUnit::Vector)
      : precision(format), unit(computeUnit) {}
  auto operator<=>(const ComputeMode&) const = default;
};

// "FP32" or "BF16 matrix".
inline std::string formatComputeMode(ComputeMode mode) {
  const std::string name = getPrecisionName(mode.precision);
  return mode.unit == ComputeUnit::Vector ? name : name + " " + getEnumName(mode.unit).displayName;
}

} // namespace rafter::inline machine
