#include "tests/support/devices.hpp"

#include <fmt/core.h>

#include "variate/runtime/reference/reference_backend.hpp"

namespace variate::test {
namespace {

std::vector<Device> open_compiled_devices() {
  std::vector<Device> devices;
  for (const DeviceInfo& device : Device::list()) {
    // A machine may lack a GPU, but a CPU that cannot be opened fails the test.
    if (device.kind == DeviceKind::gpu && !device.problem.empty()) {
      fmt::print("skipping {}: {}\n", device.name, device.problem);
    } else if (device.kind != DeviceKind::interpreter) {
      devices.push_back(Device::open(device.name));
    }
  }
  return devices;
}

}  // namespace

Device reference() {
  return Device::open("reference");
}

Device flushing_reference() {
  static const Device device(runtime::make_reference(ir::Subnormals::flush));
  return device;
}

const std::vector<Device>& compiled_devices() {
  static const std::vector<Device> devices = open_compiled_devices();
  return devices;
}

}  // namespace variate::test
