#pragma once

#include "core/base/task_context.h"
#include "core/machine/machine.h"

#include <filesystem>

namespace rafter {

using PartialResultCallback = std::function<void(const Machine&)>;

// Pins threads and keeps every core busy, so it belongs in its own process. `onPartialResult`
// receives the single-core rates as they are measured.
Machine probeHost(bool thorough, const TaskContext& context = {},
                  const PartialResultCallback& onPartialResult = {});

// The cores, caches and topology in an hwloc XML file.
Machine loadMachineFromTopologyFile(const std::filesystem::path& hwlocXml);

} // namespace rafter
