#include "core/probe/system_load_monitor.h"

#include "core/platform/host_info.h"

#include <algorithm>

namespace rafter::probe {

SystemLoadMonitor::SystemLoadMonitor(std::vector<unsigned> cpus)
    : cpus_(std::move(cpus)), busySecondsAtStart_(platform::getCpuBusySeconds(cpus_)) {}

std::vector<MeasurementCondition> SystemLoadMonitor::collectConditions() const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const double ownCpuSeconds =
      static_cast<double>(std::clock() - ownCpuTimeAtStart_) / CLOCKS_PER_SEC;
  const double otherProcessCpus =
      (platform::getCpuBusySeconds(cpus_) - busySecondsAtStart_ - ownCpuSeconds) / elapsed.count();
  const double otherProcessShare =
      std::min(1.0, otherProcessCpus / static_cast<double>(cpus_.size()));

  std::vector<MeasurementCondition> detected;
  if (otherProcessCpus > 0.3 && otherProcessShare > 0.05)
    detected.push_back({.kind = ConditionKind::Busy, .cpuShare = otherProcessShare});
  if (platform::isOnBattery()) detected.push_back({.kind = ConditionKind::Battery});
  if (platform::isVirtualMachine()) detected.push_back({.kind = ConditionKind::VirtualMachine});
  return detected;
}

} // namespace rafter::probe
