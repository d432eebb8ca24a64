#pragma once

#include <vector>

#include "variate/runtime/core/device.hpp"

namespace variate::test {

/// A kernel's argument as bits: a buffer's elements, or one scalar.
using Bits = std::vector<u64>;

/// A launch that can be repeated on any device.
struct Experiment {
  Kernel kernel;
  u64 invocations = 0;
  std::vector<Bits> arguments;
  /// Each buffer is a slice that starts this many elements into its memory.
  u64 offset = 0;

  /// The arguments as the launch leaves them.
  std::vector<Bits> run(const Device& device) const;
};

/// Equal bits, or two NaNs.
bool same_value(DType dtype, u64 a, u64 b);

/// As in "-1.5 (0xbfc00000)".
std::string show(DType dtype, u64 bits);

}  // namespace variate::test
