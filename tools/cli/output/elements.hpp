#pragma once

#include <span>

#include "variate/ir/core/type.hpp"

namespace variate::cli {

/// Values in the host's memory, of a dtype that is chosen at run time.
struct Elements {
  DType dtype;
  const std::byte* data;
  u64 count;

  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(data), count * size_of(dtype)};
  }

  template <class T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data), count};
  }

  /// Calls `visitor` with a span of the values' own type. A bool is a u8.
  template <class Visitor>
  void visit(const Visitor& visitor) const {
    switch (dtype) {
      case DType::boolean:
      case DType::u8: return visitor(as<u8>());
      case DType::u16: return visitor(as<u16>());
      case DType::u32: return visitor(as<u32>());
      case DType::u64: return visitor(as<u64>());
      case DType::i8: return visitor(as<i8>());
      case DType::i16: return visitor(as<i16>());
      case DType::i32: return visitor(as<i32>());
      case DType::i64: return visitor(as<i64>());
      case DType::f16: return visitor(as<f16>());
      case DType::bf16: return visitor(as<bf16>());
      case DType::e4m3: return visitor(as<e4m3>());
      case DType::e5m2: return visitor(as<e5m2>());
      case DType::f32: return visitor(as<float>());
      case DType::f64: return visitor(as<double>());
    }
  }
};

}  // namespace variate::cli
