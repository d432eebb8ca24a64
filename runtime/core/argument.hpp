#pragma once

#include "variate/ir/core/bits.hpp"

namespace variate::runtime {

class Backend;
class Memory;

/// The value of one kernel parameter at a launch. Make one with `Argument::scalar` or
/// `AnyBuffer::argument`. The data members are internal.
struct Argument {
  DType dtype = DType::boolean;
  /// A scalar's bits.
  u64 bits = 0;

  /// A buffer's device. Null for a scalar.
  const Backend* owner = nullptr;
  /// Null for an empty buffer.
  Memory* memory = nullptr;
  /// Bytes from the start of the memory to the buffer's first element.
  u64 offset = 0;
  /// The buffer's number of elements.
  u64 size = 0;

  /// The argument for a scalar parameter, which must have exactly the type T.
  template <Scalar T>
  static Argument scalar(T value) {
    return {.dtype = dtype_of<T>(), .bits = ir::to_bits(value)};
  }
};

}  // namespace variate::runtime
