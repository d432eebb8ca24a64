#pragma once

#include <functional>
#include <string>
#include <vector>

#include "variate/runtime/compile/toolchain/rtc.hpp"

/// A machine often has several copies of NVRTC, and no one of them suits every GPU and driver.
namespace variate::runtime::nvrtc {

struct Copy {
  Rtc compiler;
  int major = 0;
  int minor = 0;
  /// The compute capabilities that it can compile for: 75, 80, ...
  std::vector<int> capabilities;

  /// "NVRTC 13.0".
  std::string identity() const;
};

/// The first copy to which `objection` gives an empty answer. One that the process has loaded comes
/// first. If there is none, throws an Error that gives each answer and ends with `cure`.
const Copy& find_copy(const std::function<std::string(const Copy&)>& objection,
                      const std::string& cure);

/// The copy that was assigned to that architecture, or else the first that knows it. Throws an
/// InputError if none does, and an Error that says what to install if there is no copy at all.
const Copy& copy_for(const std::string& architecture);

/// Fixes the copy that compiles for an architecture, since a driver cannot load every copy's
/// cubins.
void assign(const std::string& architecture, const Copy& copy);

}  // namespace variate::runtime::nvrtc
