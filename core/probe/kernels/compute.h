#pragma once

#include "core/machine/machine.h"

// Loops that do only register arithmetic.
//
// An accumulator is a vector whose lanes all start at 1 + i/64, for the i-th accumulator. One step
// applies the instruction sequence to every accumulator, with `operand` as c. Many accumulators
// fill the pipelines and measure throughput; a single one waits for each result and measures
// latency.
//
// Example: FmaAdd on 12 accumulators of 4 lanes does 12 x 4 x 3 = 144 flops per step.
namespace rafter::probe {

enum class InstructionSequence : std::uint8_t {
  Fma,         // x = x*c + c
  FmaAdd,      // x = x*c + (c + c): for cores with as many add pipes as FMA pipes
  TwoFmaAdd,   // Fma, then FmaAdd: for cores with one add pipe of its own
  MultiplyAdd, // x += c*c, not fused
  Add,
  Multiply,
  Divide,      // x = c / x
  FourDivides, // the same on four accumulators: with more, Zen 3's throughput drops
};

struct ComputeKernel {
  double (*run)(std::uint64_t steps, double operand) = nullptr; // returns the sum of every lane
  int lanes = 1;
  int accumulators = 1;
};

struct SimdInfo {
  std::string name;
  int bytes = 8; // of the widest vector
  bool fma = false;
};

// The best instruction set that this processor has, chosen when the program runs.
SimdInfo detectWidestSimd();

// `lanes` is a power of two that fits the widest vector.
ComputeKernel selectThroughputKernel(InstructionSequence sequence, Precision precision, int lanes);
ComputeKernel selectLatencyKernel(InstructionSequence sequence, Precision precision);

constexpr int getSequenceFlops(InstructionSequence sequence) {
  return std::array{2, 3, 5, 2, 1, 1, 1, 1}[static_cast<std::size_t>(sequence)];
}

// Each step is this many dependent integer additions, of one cycle each.
inline constexpr int cyclesPerClockStep = 32;
double runClockChain(std::uint64_t steps, double operand);

} // namespace rafter::probe
