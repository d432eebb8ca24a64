#include "tools/python/binding/host_array.hpp"

#include <algorithm>

#include "variate/ir/error.hpp"

namespace variate::python {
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
    case DType::f32: return copy<float>(shape, bytes);
    case DType::f64: return copy<double>(shape, bytes);
    case DType::i64: return copy<i64>(shape, bytes);
    case DType::u64: return copy<u64>(shape, bytes);
    default: throw InternalError("a host array was not widened");
  }
}

}  // namespace variate::python
