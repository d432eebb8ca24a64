#pragma once

#include <vector>

#include "variate/distributions/fill/fill.hpp"
#include "variate/distributions/samplers/catalogue.hpp"
#include "variate/runtime/backends/host_device.hpp"
#include "variate/runtime/core/address_space.hpp"
#include "variate/runtime/interop/dlpack.hpp"

namespace variate::test {

using runtime::buffer_at;
using runtime::host_device;
using runtime::Platform;

/// What a plain fill gives. A few values come from the interpreter, which needs no compiler.
template <class T = float>
std::vector<T> plain_values(const Distribution& distribution, u64 count, Key key,
                            const FillOptions& options = {}) {
  const Buffer<T> out = Device::open(count <= 1000 ? "reference" : "cpu").empty<T>(count);
  fill(out, distribution, key, options);
  return out.read();
}

/// A DLTensor, and the arrays that it points to.
struct Described {
  DLTensor get() {
    return {.data = data,
            .device = place,
            .ndim = static_cast<int>(shape.size()),
            .dtype = dlpack::type_of(dtype),
            .shape = shape.data(),
            .strides = strides.empty() ? nullptr : strides.data(),
            .byte_offset = byte_offset};
  }

  void* data;
  std::vector<i64> shape;
  std::vector<i64> strides = {};
  u64 byte_offset = 0;
  DType dtype = DType::f32;
  DLDevice place = {kDLCPU, 0};
};

inline Distribution weighted(std::vector<double> weights) {
  Distribution discrete = find_distribution("discrete");
  discrete.set(0, Array(std::move(weights)));
  return discrete;
}

}  // namespace variate::test
