#pragma once

#include <optional>
#include <string_view>

#include "tools/python/binding/xla_abi.hpp"
#include "variate/runtime/backends/host_device.hpp"
#include "variate/runtime/core/guest.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate::python::xla {

using runtime::Platform;

/// One custom call, as it runs. Its tensors are dense and row-major.
class Call {
 public:
  Call(const CallFrame& frame, Device device) : frame_(frame), device_(std::move(device)) {}

  const Device& device() const { return device_; }
  AnyTensor operand(std::size_t place) const;
  std::size_t result_count() const { return frame_.results.size; }
  AnyTensor result(std::size_t place = 0) const;
  /// JAX has no 64-bit types by default, so such words come as pairs of u32, the low half first.
  AnyTensor wide_operand(std::size_t place, DType dtype = DType::u64) const;
  AnyTensor wide_result() const;

  /// All our attributes are strings of bytes.
  std::optional<std::string_view> find_attribute(std::string_view name) const;
  std::string_view attribute(std::string_view name) const;

 private:
  AnyTensor borrow(const Buffers& buffers, std::size_t place, std::optional<DType> wide) const;

  const CallFrame& frame_;
  Device device_;
};

/// Answers XLA's question for our version, or else runs `work` on XLA's stream. It throws nothing.
Error* handle(const CallFrame& frame, Platform platform, void (*work)(const Call& call));

}  // namespace variate::python::xla
