#include "core/device/device_list.h"

#include "core/base/diagnostic.h"
#include "core/base/join.h"
#include "core/base/message.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>

namespace rafter::inline device {
namespace {

std::string toLowerCase(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

template <typename ApiDevice> std::vector<ApiDevice> numberDuplicates(std::vector<ApiDevice> all) {
  std::map<std::string, int> counts;
  for (ApiDevice& entry : all)
    if (const int number = ++counts[entry.name]; number > 1)
      entry.name += std::format(" #{}", number);
  return all;
}

} // namespace

std::vector<ListedDevice> enumerateDevices() {
  std::vector<ListedDevice> devices;
  std::ranges::transform(numberDuplicates(cuda::listGpus()), std::back_inserter(devices),
                         [](const cuda::Gpu& gpu) { return ListedDevice{gpu.name, gpu}; });
  for (const opencl::Device& device : numberDuplicates(opencl::listDevices())) {
    const auto same = std::ranges::find(devices, device.name, &ListedDevice::name);
    (same == devices.end() ? devices.emplace_back(device.name) : *same).openClDevice = device;
  }
  std::ranges::stable_partition(devices, [](const ListedDevice& entry) { return !entry.isCpu(); });
  return devices;
}

ListedDevice findDevice(const std::string& name) {
  const std::vector<ListedDevice> all = enumerateDevices();
  if (all.empty())
    throw InputError(translateMessage("device.none"), translateMessage("device.none-hint"));
  const std::string lowerName = toLowerCase(name);
  std::vector<std::string> names;
  std::vector<ListedDevice> matches;
  for (const ListedDevice& device : all) {
    if (device.name == name || lowerName == (device.isCpu() ? "cpu" : "gpu")) return device;
    names.push_back(device.name);
    // The driver's name counts too, so that "pocl" finds its device.
    const std::string driver =
        device.openClDevice ? device.openClDevice->queryString(CL_DEVICE_VERSION) : "CUDA";
    if (toLowerCase(std::format("{}\n{}", device.name, driver)).contains(lowerName))
      matches.push_back(device);
  }
  if (matches.size() == 1) return matches.front();
  throw InputError(
      translateMessage(matches.empty() ? "device.unknown-name" : "device.ambiguous-name",
                       {{"name", name}}),
      translateMessage("device.names-hint", {{"names", join(names, "; ")}}));
}

} // namespace rafter::inline device
