#include "tools/python/binding/host_array.hpp"

#include <algorithm>
#include <cstring>

#include "variate/ir/support/error.hpp"

namespace variate::python {
namespace {

template <class T>
Array copy(const Shape& shape, std::span<const std::byte> bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  const std::span room = std::as_writable_bytes(std::span(values));
  std::ranges::copy(bytes.first(room.size()), room.begin());
  return {std::move(values), shape};
}

template <class T>
std::vector<std::byte> bytes_as(const Array& array) {
  std::vector<std::byte> bytes(array.size() * sizeof(T));
  for (u64 k = 0; k < array.size(); ++k) {
    const auto value = static_cast<T>(array[k]);
    std::memcpy(&bytes[k * sizeof(T)], &value, sizeof(T));
  }
  return bytes;
}

}  // namespace

Array array_from_bytes(DType dtype, const Shape& shape, std::span<const std::byte> bytes) {
  switch (dtype) {
    case DType::f32: return copy<float>(shape, bytes);
    case DType::f64: return copy<double>(shape, bytes);
    case DType::i64: return copy<i64>(shape, bytes);
    case DType::u64: return copy<u64>(shape, bytes);
    default: throw InternalError("a host array was not widened");
  }
}

std::vector<std::byte> bytes_of(const Array& array) {
  switch (array.dtype()) {
    case DType::f32: return bytes_as<float>(array);
    case DType::f64: return bytes_as<double>(array);
    case DType::i64: return bytes_as<i64>(array);
    case DType::u64: return bytes_as<u64>(array);
    default: throw InternalError("a host array was not widened");
  }
}

}  // namespace variate::python
