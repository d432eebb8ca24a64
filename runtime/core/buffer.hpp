#pragma once

#include <memory>
#include <span>
#include <vector>

#include "variate/runtime/core/argument.hpp"

namespace variate {

class Device;

/// Elements on a device, of a dtype that is chosen at run time. Copies and slices share the memory,
/// which lives as long as any of them.
class AnyBuffer {
 public:
  DType dtype() const { return dtype_; }
  u64 size() const { return size_; }
  u64 size_bytes() const { return size_ * size_of(dtype_); }
  Device device() const;

  AnyBuffer slice(u64 first, u64 count) const;

  /// Both come after the launches before them, and need exactly `size_bytes()` bytes.
  void write_bytes(std::span<const std::byte> from) const;
  void read_bytes(std::span<std::byte> to) const;

  /// The first element where the host can address it, as on the CPU; otherwise null. Synchronize
  /// the device before looking.
  std::byte* host_data() const;

  runtime::Argument argument() const;

 protected:
  /// Throws an InputError unless the elements are of that dtype.
  void expect_dtype(DType dtype) const;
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

template <Scalar T>
class Buffer : public AnyBuffer {
 public:
  explicit Buffer(AnyBuffer buffer) : AnyBuffer(std::move(buffer)) { expect_dtype(dtype_of<T>()); }

  Buffer slice(u64 first, u64 count) const { return Buffer(AnyBuffer::slice(first, count)); }

  void write(std::span<const T> values) const { write_bytes(std::as_bytes(values)); }

  void fill(T value) const { fill_with_bits(ir::to_bits(value)); }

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
