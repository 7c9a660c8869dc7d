#pragma once

#include "core/document/results.h"

#include <span>

// The values that a placeholder can name.
namespace rafter::inline lesson::facts {

struct PlaceholderValue {
  std::string text;
  std::optional<double> number;
  bool isIterationRate = false; // `text` then includes the unit
};

// The unit of a kernel's bound, estimate and measured rate.
enum class RateUnit : std::uint8_t { Gflops, Iterations };

// The inputs for evaluating a placeholder. `kernel` and `analysis` may be null.
struct PlaceholderContext {
  const Machine& machine;
  const Kernel* kernel = nullptr;
  const Analysis* analysis = nullptr;
  Roofs roofs;
  int threads = 1;
  std::string_view argument;
  RateUnit rateUnit = RateUnit::Gflops;
  std::optional<double> sequenceSeconds; // on the scene's machine only
};

enum class PlaceholderArgument : std::uint8_t { None, Level, Ceiling, Size, Operation, Loop };

struct PlaceholderDefinition {
  const char* name;
  Message meaning;
  PlaceholderArgument argument;
  bool requiresKernel; // it needs the analysis
  std::optional<PlaceholderValue> (*evaluate)(const PlaceholderContext&);
};

std::span<const PlaceholderDefinition> getPlaceholderDefinitions();

// Divides `total`, for one call, by the iteration count. A kernel given as numbers has one
// iteration.
double divideByIterations(const Analysis& analysis, double total);

} // namespace rafter::inline lesson::facts
