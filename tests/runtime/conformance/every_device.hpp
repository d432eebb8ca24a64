#pragma once

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/specializing_device.hpp"

namespace variate::test {

/// Runs a test on the interpreter, with and without specialising, and on each conforming device.
inline void on_every_device(const std::function<void(const Device&)>& test) {
  std::vector<Device> devices = {reference(), specializing_reference()};
  devices.insert(devices.end(), conforming_devices().begin(), conforming_devices().end());
  for (const Device& device : devices) {
    INFO(label(device));
    test(device);
  }
}

}  // namespace variate::test
