#pragma once

#include "variate/codegen/spirv/code.hpp"

namespace variate::codegen::spirv {

/// A scalar or a line at a device address.
struct Place {
  Id address;
  Type type;
  /// The address is known to be a multiple of `vector_bytes(type)`.
  bool is_aligned = false;
  /// Another invocation may use it on the other side of a barrier.
  bool is_volatile = false;
};

/// The size of the widest access, up to 16 bytes, that a line can be cut into.
int vector_bytes(Type type);

/// `base + index * bytes`, of u64 values.
Id address_of(Code& code, const Id& base, const Id& index, int bytes);
Id pointer_to(Code& code, const Id& address, const Id& type);

// A line moves as vectors if its address allows that when the kernel runs, and else by elements.

Id load(Code& code, const Place& place, std::string_view name = {});
void store(Code& code, const Place& place, const Id& value);

}  // namespace variate::codegen::spirv
