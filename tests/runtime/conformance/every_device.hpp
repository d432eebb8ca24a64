#pragma once

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/specializing_device.hpp"

namespace variate::test {

/// The interpreter, with and without specialising, and each conforming device.
inline std::vector<Device> every_device() {
  std::vector<Device> devices = {reference(), specializing_reference()};
  devices.insert(devices.end(), conforming_devices().begin(), conforming_devices().end());
  return devices;
}

inline void on_every_device(const std::function<void(const Device&)>& test) {
  for (const Device& device : every_device()) {
    INFO(label(device));
    test(device);
  }
}

}  // namespace variate::test
