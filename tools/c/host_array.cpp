#include "host_array.hpp"

#include <algorithm>

namespace variate::c {
namespace {

template <class T>
Array copy(const Shape& shape, std::span<const std::byte> bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  const std::span room = std::as_writable_bytes(std::span(values));
  std::ranges::copy(bytes.first(room.size()), room.begin());
  return {std::move(values), shape};
}

}  // namespace

Array array_from_bytes(DType dtype, const Shape& shape, std::span<const std::byte> bytes) {
  switch (dtype) {
    case DType::f64: return copy<double>(shape, bytes);
    case DType::f32: return copy<float>(shape, bytes);
    case DType::f16: return copy<f16>(shape, bytes);
    case DType::bf16: return copy<bf16>(shape, bytes);
    case DType::e4m3: return copy<e4m3>(shape, bytes);
    case DType::e5m2: return copy<e5m2>(shape, bytes);
    case DType::i8: return copy<i8>(shape, bytes);
    case DType::i16: return copy<i16>(shape, bytes);
    case DType::i32: return copy<i32>(shape, bytes);
    case DType::i64: return copy<i64>(shape, bytes);
    case DType::u16: return copy<u16>(shape, bytes);
    case DType::u32: return copy<u32>(shape, bytes);
    case DType::u64: return copy<u64>(shape, bytes);
    case DType::u8:
    case DType::boolean: break;
  }
  return copy<u8>(shape, bytes);
}

}  // namespace variate::c
