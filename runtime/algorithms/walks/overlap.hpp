#pragma once

#include "variate/runtime/core/tensor.hpp"

namespace variate::runtime {

/// The bytes from a tensor's lowest element up to the end of its highest.
struct Footprint {
  /// What `begin` and `end` count from, or null if they are addresses.
  const Memory* base = nullptr;
  u64 begin = 0;
  u64 end = 0;

  bool operator==(const Footprint&) const = default;
  bool meets(const Footprint& other) const {
    return base == other.base && begin < other.end && other.begin < end;
  }
};

Footprint footprint_of(const AnyTensor& tensor);
Footprint footprint_of(const AnyBuffer& buffer, u64 lowest, u64 highest);

/// Whether it has that shape and those strides. The stride of an axis of length 1 does not count.
bool lies_as(const AnyTensor& tensor, const Shape& shape, const Strides& strides);

/// Refuses an output that overlaps itself, and also the rare strides that interleave without that.
void check_no_overlap(const Shape& shape, const Strides& strides);

}  // namespace variate::runtime
