#include "core/device/device.h"

#include "core/base/message.h"
#include "core/device/device_probe.h"
#include "core/device/targets.h"
#include "core/platform/terminal.h"

#include <istream>
#include <ostream>

namespace rafter::inline device {
namespace {

Json handleRunRequest(const TimedCall& call) {
  const platform::StdoutSuppressor muted; // the kernel's output must not mix with the response
  try {
    if (call.device.empty()) return {{"timing", timeOnCpu(call)}};
    return {{"timing", call.api == DeviceApi::Cuda ? timeWithCuda(call) : timeWithOpenCl(call)}};
  } catch (const InputError& inputError) {
    return {{"error", inputError.diagnostic()}};
  } catch (const std::bad_alloc&) {
    return {{"error", Diagnostic{translateMessage("run.out-of-memory"),
                                 translateMessage("hint.smaller-sizes")}}};
  } catch (const std::exception& exception) {
    return {{"error",
             Diagnostic{translateMessage("device.exception", {{"reason", exception.what()}})}}};
  }
}

} // namespace

std::vector<std::string> listDeviceNames(std::optional<DeviceApi> api) {
  std::vector<std::string> names;
  for (const ListedDevice& device : enumerateDevices())
    if ((api != DeviceApi::OpenCl || device.openClDevice) &&
        (api != DeviceApi::Cuda || device.cudaGpu))
      names.push_back(device.name);
  return names;
}

std::string getDeviceFingerprint(const std::string& name) {
  return formatDeviceFingerprint(findDevice(name));
}

Machine probeDevice(const std::string& name, const TaskContext& context) {
  return measureDevice(findDevice(name), context);
}

void serveDeviceRun(std::istream& in, std::ostream& out) {
  std::string line;
  std::getline(in, line);
  const Json response = handleRunRequest(parseJson(line, "the request").get<TimedCall>());
  out << serializeJson(response, -1) << '\n' << std::flush;
}

} // namespace rafter::inline device
