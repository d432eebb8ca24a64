#pragma once

#include <functional>
#include <string>
#include <vector>

#include "variate/runtime/core/device.hpp"

namespace variate {

namespace runtime {
struct BundledKernel;
}

/// Kernels that are compiled ahead, for a program that runs where there is no compiler. An
/// architecture is one of CUDA's ("sm_90"), one of HIP's ("gfx942") or a level of x86-64
/// ("x86-64-v3"). Adding needs its compiler, and no device.
class Bundle {
 public:
  struct Entry {
    std::string name;
    std::string architecture;
    /// Of its machine code.
    u64 bytes = 0;
  };

  void add(const Kernel& kernel, std::string_view architecture);
  /// Adds every kernel that `work` launches or prepares, fills included. It is given a stand-in
  /// for a device, which runs nothing.
  void add(const std::function<void(const Device&)>& work, std::string_view architecture);

  std::vector<Entry> entries() const;

  /// The contents of its file.
  std::string to_bytes() const;
  /// Both throw an InputError that says what is wrong with a damaged or a newer one.
  static Bundle from_bytes(std::string_view bytes);
  static Bundle read(const std::string& path);

 private:
  friend void use_bundle(const Bundle& bundle);

  std::vector<std::shared_ptr<const runtime::BundledKernel>> kernels_;
};

/// From now on the CPU, CUDA and HIP devices of this process take their kernels from the bundles
/// that are in use, and load no compiler. A kernel or an architecture that is in none is an error.
/// Call it before a device is opened. VARIATE_BUNDLE=FILE does the same.
///
/// A bundle is machine code, so use only one that you trust.
void use_bundle(const Bundle& bundle);

}  // namespace variate
