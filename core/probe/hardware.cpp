#include "core/probe/hardware.h"

#include "core/base/diagnostic.h"
#include "core/base/files.h"
#include "core/base/message.h"

#include <hwloc.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>

namespace rafter::probe {
namespace {

using HwlocTree = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

HwlocTree makeHwlocTree() {
  hwloc_topology_t tree = nullptr;
  if (hwloc_topology_init(&tree) != 0) throw std::bad_alloc();
  return {tree, hwloc_topology_destroy};
}

CpuSet makeCpuSet() {
  return {hwloc_bitmap_alloc(), hwloc_bitmap_free};
}

// Read once, before any thread is pinned.
hwloc_topology_t getHostHwlocTree() {
  static const HwlocTree tree = [] {
    HwlocTree found = makeHwlocTree();
    if (hwloc_topology_load(found.get()) != 0) throw InputError(translateMessage("probe.no-cores"));
    const CpuSet allowed = makeCpuSet();
    if (hwloc_get_cpubind(found.get(), allowed.get(), HWLOC_CPUBIND_THREAD) == 0)
      hwloc_topology_restrict(found.get(), allowed.get(), HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
    return found;
  }();
  return tree.get();
}

std::optional<MemoryLevel> getCacheLevel(const hwloc_obj* object) {
  if (!hwloc_obj_type_is_dcache(object->type) || object->attr->cache.size == 0) return {};
  const unsigned depth = object->attr->cache.depth;
  return depth >= 1 && depth <= 3 ? std::optional(allLevels.at(depth - 1)) : std::nullopt;
}

std::optional<Topology> convertHwlocObject(const hwloc_obj* object) {
  const int index = static_cast<int>(object->logical_index);
  if (const auto level = getCacheLevel(object))
    return Topology{getTopologyObjectType(*level), index, object->attr->cache.size};
  switch (object->type) {
  case HWLOC_OBJ_MACHINE: return Topology{TopologyObjectType::Machine};
  case HWLOC_OBJ_PACKAGE: return Topology{TopologyObjectType::Package, index};
  case HWLOC_OBJ_CORE: return Topology{TopologyObjectType::Core, index};
  case HWLOC_OBJ_PU:
    return Topology{TopologyObjectType::Thread, static_cast<int>(object->os_index)};
  default: return std::nullopt;
  }
}

// Groups and dies are replaced by their children. hwloc attaches a NUMA node as a sibling of its
// cores, whereas a Topology makes it their parent.
std::vector<Topology> convertHwlocSubtree(const hwloc_obj* object) {
  std::vector<Topology> innerNodes;
  for (const hwloc_obj* child = object->first_child; child; child = child->next_sibling)
    std::ranges::move(convertHwlocSubtree(child), std::back_inserter(innerNodes));
  std::optional<Topology> node = convertHwlocObject(object);
  const auto wrapInNode = [&](Topology outer) {
    outer.children = std::exchange(innerNodes, {});
    innerNodes.push_back(std::move(outer));
  };
  const bool memoryGoesOutside = getCacheLevel(object) || object->type == HWLOC_OBJ_CORE;
  if (node && memoryGoesOutside) wrapInNode(*node);
  if (const hwloc_obj* memory = object->memory_first_child; memory && !innerNodes.empty())
    wrapInNode({TopologyObjectType::NumaNode, static_cast<int>(memory->logical_index),
                memory->total_memory});
  if (node && !memoryGoesOutside) wrapInNode(*node);
  return innerNodes;
}

Cache convertHwlocCache(const hwloc_obj* object, MemoryLevel level) {
  const auto& attributes = object->attr->cache;
  Cache cache{.level = level, .bytes = attributes.size};
  if (attributes.associativity > 0) cache.ways = attributes.associativity;
  if (std::has_single_bit(attributes.linesize))
    cache.lineBytes = static_cast<int>(attributes.linesize);
  return cache;
}

CpuCore convertHwlocCore(hwloc_topology_t tree, const hwloc_obj* object) {
  CpuCore core{.numaNode = hwloc_bitmap_first(object->nodeset)};
  for (int cpu = hwloc_bitmap_first(object->cpuset); cpu >= 0;
       cpu = hwloc_bitmap_next(object->cpuset, cpu))
    core.cpus.push_back(static_cast<unsigned>(cpu));
  // hwloc lists CPU kinds from the most energy-efficient to the fastest.
  if (const int kind = hwloc_cpukinds_get_by_cpuset(tree, object->cpuset, 0); kind >= 0)
    core.performanceClass = hwloc_cpukinds_get_nr(tree, 0) - 1 - kind;
  for (const hwloc_obj* ancestor = hwloc_get_pu_obj_by_os_index(tree, core.cpus.front()); ancestor;
       ancestor = ancestor->parent)
    if (const auto level = getCacheLevel(ancestor))
      core.caches[*level] = {static_cast<int>(ancestor->logical_index),
                             convertHwlocCache(ancestor, *level)};
  return core;
}

// Takes one core from each child in round-robin order, at every depth.
std::vector<CpuCore> listCoresRoundRobin(hwloc_topology_t tree, const hwloc_obj* object) {
  if (!object->cpuset || hwloc_bitmap_iszero(object->cpuset)) return {};
  if (object->type == HWLOC_OBJ_CORE || object->type == HWLOC_OBJ_PU)
    return {convertHwlocCore(tree, object)};
  std::multimap<std::size_t, CpuCore> byRank;
  for (const hwloc_obj* child = object->first_child; child; child = child->next_sibling) {
    std::size_t rank = 0;
    for (CpuCore& core : listCoresRoundRobin(tree, child)) byRank.emplace(rank++, std::move(core));
  }
  std::vector<CpuCore> cores;
  for (auto& [rank, core] : byRank) cores.push_back(std::move(core));
  return cores;
}

std::string findCpuModelName(hwloc_topology_t tree) {
  for (hwloc_obj* object :
       {hwloc_get_obj_by_type(tree, HWLOC_OBJ_PACKAGE, 0), hwloc_get_root_obj(tree)}) {
    const char* found = object ? hwloc_obj_get_info_by_name(object, "CPUModel") : nullptr;
    if (const std::string name = found ? found : ""; !name.empty())
      return name.substr(0, name.find_last_not_of(' ') + 1);
  }
  return {};
}

HardwareInfo convertHwlocTree(hwloc_topology_t tree) {
  const hwloc_obj* root = hwloc_get_root_obj(tree);
  HardwareInfo hardware{.name = findCpuModelName(tree),
                        .topology = convertHwlocSubtree(root).front()};
  std::multimap<int, CpuCore> byKind;
  for (CpuCore& core : listCoresRoundRobin(tree, root))
    byKind.emplace(core.performanceClass, std::move(core));
  for (auto& [kind, core] : byKind) hardware.cores.push_back(std::move(core));
  return hardware;
}

} // namespace

HardwareInfo detectHostHardware() {
  return convertHwlocTree(getHostHwlocTree());
}

HardwareInfo loadHardwareFromXml(const std::filesystem::path& hwlocXml) {
  std::string text = readFile(hwlocXml, 32'000'000);
  // hwloc's built-in XML reader accepts neither a byte order mark nor CRLF line endings.
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::erase(text, '\r');
  const auto makeError = [&](const std::string& message) {
    return InputError(Diagnostic{.message = message,
                                 .hint = translateMessage("probe.topology-hint"),
                                 .file = hwlocXml.string()});
  };
  const HwlocTree tree = makeHwlocTree();
  if (hwloc_topology_set_xmlbuffer(tree.get(), text.c_str(), static_cast<int>(text.size() + 1)) !=
          0 ||
      hwloc_topology_load(tree.get()) != 0)
    throw makeError(translateMessage("probe.invalid-topology"));
  HardwareInfo hardware = convertHwlocTree(tree.get());
  if (hardware.cores.empty()) throw makeError(translateMessage("probe.empty-topology"));
  if (hardware.name.empty()) hardware.name = hwlocXml.stem().string();
  return hardware;
}

void assignCaches(HardwareInfo& hardware, const std::vector<std::uint64_t>& sizes) {
  for (int index = 0; CpuCore& core : hardware.cores) {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const MemoryLevel level = allLevels.at(i);
      core.caches[level] = {level == MemoryLevel::L3 ? core.numaNode : index,
                            {.level = level, .bytes = sizes[i]}};
    }
    ++index;
  }
}

Machine makeMachineOutline(const HardwareInfo& hardware) {
  Machine machine{.name = hardware.name,
                  .cores = static_cast<int>(hardware.cores.size()),
                  .topology = hardware.topology};
  for (const MemoryLevel level : allLevels) {
    const auto& assignment = hardware.cores.at(0).caches[level];
    if (!assignment) continue;
    machine.caches.push_back(assignment->cache);
    machine.caches.back().sharedByCores =
        static_cast<int>(std::ranges::count_if(hardware.cores, [&](const CpuCore& core) {
          return core.caches[level] && core.caches[level]->instance == assignment->instance;
        }));
  }
  return machine;
}

bool pinCurrentThread(unsigned cpu) {
  const CpuSet singleCpu = makeCpuSet();
  hwloc_bitmap_only(singleCpu.get(), cpu);
  return hwloc_set_cpubind(getHostHwlocTree(), singleCpu.get(), HWLOC_CPUBIND_THREAD) == 0;
}

void unpinCurrentThread() {
  hwloc_set_cpubind(getHostHwlocTree(), hwloc_get_root_obj(getHostHwlocTree())->cpuset,
                    HWLOC_CPUBIND_THREAD);
}

} // namespace rafter::probe
