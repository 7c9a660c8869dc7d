#pragma once

#include "core/machine/machine.h"

#include <filesystem>

namespace rafter::probe {

struct CacheAssignment { // the cache of one level that a core uses
  int instance = 0;
  Cache cache;
};

struct CpuCore {
  std::vector<unsigned> cpus; // its hardware threads, as the system numbers them
  int performanceClass = 0;   // 0 is the fastest
  int numaNode = 0;
  PerLevel<std::optional<CacheAssignment>> caches;
};

struct HardwareInfo {
  std::string name;
  // Fast cores first. Within a performance class, each core shares as little as possible with those
  // before it, so the first n cores have the highest total throughput.
  std::vector<CpuCore> cores;
  Topology topology;
};

// Only the CPUs that this process may use.
HardwareInfo detectHostHardware();
HardwareInfo loadHardwareFromXml(const std::filesystem::path& hwlocXml);

// For caches that were found by a sweep on one core, which cannot tell who shares them: a third
// level is taken to serve a NUMA node, and the others a core.
void assignCaches(HardwareInfo& hardware, const std::vector<std::uint64_t>& sizes);

// Returns a machine with no rates. Its caches are those of the first core.
Machine makeMachineOutline(const HardwareInfo& hardware);

// Sets the calling thread's affinity to one CPU, or restores it. Returns false on failure.
bool pinCurrentThread(unsigned cpu);
void unpinCurrentThread();

} // namespace rafter::probe
