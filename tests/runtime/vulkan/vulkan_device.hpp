#pragma once

#include <optional>

#include "tests/support/devices.hpp"

namespace variate::test {

/// The first Vulkan device. If there is none, `compiled_devices` has said why, or in CI, thrown.
inline std::optional<Device> vulkan_device() {
  for (const Device& device : compiled_devices()) {
    if (device.info().name == "vulkan:0") {
      return device;
    }
  }
  return std::nullopt;
}

}  // namespace variate::test
