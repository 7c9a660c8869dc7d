#pragma once

#include "core/base/message.h"
#include "core/machine/machine.h"

// The parts of a machine, as the window and figures name them in the current language.
namespace rafter::inline machine {

// formatComputeMode in any language: "FP32", "BF16 matrix" or "any precision".
Message describeComputeMode(ComputeMode mode);
std::string translateComputeMode(ComputeMode mode);

// A name that Rafter gave is translated, and a user's name is returned as it is.
std::string translateRateName(const ComputeRate& rate);   // "scalar, no FMA"
std::string translateRateName(const BandwidthRate& rate); // "DRAM copy"

} // namespace rafter::inline machine
