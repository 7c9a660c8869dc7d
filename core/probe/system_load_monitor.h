#pragma once

#include "core/machine/machine.h"

#include <chrono>
#include <ctime>
#include <vector>

namespace rafter::probe {

// Measures other processes' use of `cpus` from construction on.
class SystemLoadMonitor {
public:
  explicit SystemLoadMonitor(std::vector<unsigned> cpus);

  // Detects the conditions Busy, Battery and VirtualMachine.
  std::vector<MeasurementCondition> collectConditions() const;

private:
  std::vector<unsigned> cpus_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::clock_t ownCpuTimeAtStart_ = std::clock();
  double busySecondsAtStart_;
};

} // namespace rafter::probe
