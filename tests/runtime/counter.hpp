#pragma once

#include "variate/ir/front/front.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::test {

/// Adds `step` to each element.
inline Kernel counter(u32 step) {
  return {{.name = "counter", .workgroup_size = 4}, [=](InOut<u32> x) {
            const Value<u64> i = global_index();
            if_(i < x.size(), [&] { x[i] += step; });
          }};
}

/// Whether a new buffer and a new kernel work there.
inline bool is_usable(const Device& device) {
  const Buffer<u32> x = device.upload(std::vector<u32>{5});
  device.launch(counter(1), 1, x);
  return x.read() == std::vector<u32>{6};
}

}  // namespace variate::test
