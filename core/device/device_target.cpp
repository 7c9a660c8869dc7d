#include "core/device/device_target.h"

#include "core/base/message.h"

#include <algorithm>

namespace rafter::inline device {

ScalarBytes encodeScalarArgument(const DeviceArgument& argument, const InitPattern& pattern) {
  ScalarBytes value{};
  const int laneBytes = static_cast<int>(argument.bytes) / argument.lanes;
  for (std::size_t offset = 0; offset < argument.bytes; offset += laneBytes) {
    if (argument.kind == DeviceArgument::Kind::Integer)
      storeInteger(&value.at(offset), laneBytes, argument.value);
    else
      storeFloatingPoint(&value.at(offset), laneBytes, pattern.scalar, argument.isBFloat16);
  }
  return value;
}

void checkDeviceBytes(const std::string& description, std::uint64_t bytes,
                      const std::string& deviceName, std::uint64_t limitBytes) {
  if (bytes > limitBytes)
    throw InputError(translateMessage("device.exceeds-memory", {{"subject", description},
                                                                {"bytes", bytes},
                                                                {"owner", deviceName},
                                                                {"limit", limitBytes}}),
                     translateMessage("hint.smaller-sizes"));
}

void DeviceTarget::initializeData(const InitPattern& pattern, bool isRefill) {
  for (std::size_t i = 0; i < call_.buffers.size(); ++i)
    if (!isRefill || call_.buffers[i].isWritten) fillBuffer(i, pattern);
  bindArgumentsAndRunSetup(pattern);
}

// A device keeps no floating-point flags, so the middle of each result is read back.
bool DeviceTarget::areValuesNormal() {
  for (std::size_t i = 0; i < call_.buffers.size(); ++i) {
    const DataBuffer& buffer = call_.buffers[i];
    const std::uint64_t elements = buffer.bytes / buffer.elementBytes;
    const std::uint64_t count = std::min<std::uint64_t>(elements, 2048);
    if (!buffer.isWritten || count == 0) continue;
    std::vector<std::byte> chunk(count * buffer.elementBytes);
    readBuffer(i, (elements - count) / 2 * buffer.elementBytes, chunk);
    if (!containsOnlyNormalValues(chunk, buffer)) return false;
  }
  return true;
}

void DeviceTarget::fillBuffer(std::size_t bufferIndex, const InitPattern& pattern) {
  const DataBuffer& buffer = call_.buffers[bufferIndex];
  const std::uint64_t elements = buffer.bytes / buffer.elementBytes;
  const std::uint64_t step = std::max(1, (32 << 20) / buffer.elementBytes);
  std::vector<std::byte> chunk;
  for (std::uint64_t first = 0; first < elements; first += step) {
    chunk.resize(std::min(step, elements - first) * buffer.elementBytes);
    initializeChunk(chunk, first, buffer, bufferIndex, pattern);
    writeBuffer(bufferIndex, first * buffer.elementBytes, chunk);
  }
}

} // namespace rafter::inline device
