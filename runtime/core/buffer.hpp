#pragma once

#include <memory>
#include <span>
#include <vector>

#include "variate/runtime/core/argument.hpp"

namespace variate {

class Device;

/// An array on a device, whose dtype is chosen at run time. Copies and slices share the memory,
/// which lives as long as any of them.
class AnyBuffer {
 public:
  /// The type of the elements.
  DType dtype() const { return dtype_; }
  /// The number of elements.
  u64 size() const { return size_; }
  /// The size in bytes.
  u64 size_bytes() const { return size_ * size_of(dtype_); }
  /// The device that the memory is on.
  Device device() const;

  /// A view of `count` elements from `first` on. Throws an InputError if they are out of range.
  AnyBuffer slice(u64 first, u64 count) const;

  /// Copies from the host, after all earlier launches. `from` must have exactly `size_bytes()`
  /// bytes.
  void write_bytes(std::span<const std::byte> from) const;
  /// Copies to the host, after all earlier launches. `to` must have exactly `size_bytes()` bytes.
  void read_bytes(std::span<std::byte> to) const;

  /// The first element if the host can address it, as on the CPU, and otherwise null. Synchronize
  /// the device before you read it.
  std::byte* host_data() const;

  /// This buffer as an argument for `Device::launch_with`.
  runtime::Argument argument() const;

 protected:
  /// Internal: throws an InputError unless the elements have that dtype.
  void expect_dtype(DType dtype) const;
  /// Internal: sets every element to the value that has these bits.
  void fill_with_bits(u64 bits) const;

 private:
  friend class Device;
  /// Allocates, unless there is a handle to borrow.
  AnyBuffer(std::shared_ptr<runtime::Backend> backend, DType dtype, u64 size,
            void* handle = nullptr);
  void expect_bytes(u64 bytes) const;

  std::shared_ptr<runtime::Backend> backend_;
  std::shared_ptr<runtime::Memory> memory_;
  DType dtype_;
  u64 offset_ = 0;
  u64 size_;
};

/// An array of T on a device.
template <Scalar T>
class Buffer : public AnyBuffer {
 public:
  /// Shares the memory of `buffer`. Throws an InputError unless its elements are of type T.
  explicit Buffer(AnyBuffer buffer) : AnyBuffer(std::move(buffer)) { expect_dtype(dtype_of<T>()); }

  /// A view of `count` elements from `first` on.
  Buffer slice(u64 first, u64 count) const { return Buffer(AnyBuffer::slice(first, count)); }

  /// Copies exactly `size()` values from the host.
  void write(std::span<const T> values) const { write_bytes(std::as_bytes(values)); }

  /// Sets every element to `value`.
  void fill(T value) const { fill_with_bits(ir::to_bits(value)); }

  /// Waits for all earlier launches, and copies the elements to the host.
  std::vector<T> read() const {
    // A std::vector<bool> has no bytes to read into.
    using Stored = std::conditional_t<std::same_as<T, bool>, u8, T>;
    std::vector<Stored> values(size());
    read_bytes(std::as_writable_bytes(std::span(values)));
    if constexpr (std::same_as<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }
};

}  // namespace variate
