#pragma once

#include <array>
#include <tuple>

#include "variate/runtime/buffer.hpp"

namespace variate {

namespace runtime {

/// Throws an InputError unless every element of such a tensor lies among `size` elements.
void check_tensor(u64 size, u64 origin, std::span<const u64> shape, std::span<const i64> strides);

}  // namespace runtime

/// A buffer's elements with a shape, for a kernel's TensorView. Strides count elements, and may be
/// zero or negative.
template <Scalar T, std::size_t rank>
class Tensor {
 public:
  using Shape = std::array<u64, rank>;
  using Strides = std::array<i64, rank>;

  /// `origin` is the place in the buffer of the element whose indices are all 0.
  Tensor(Buffer<T> buffer, const Shape& shape, const Strides& strides, u64 origin = 0)
      : buffer_(std::move(buffer)), shape_(shape), strides_(strides), origin_(origin) {
    runtime::check_tensor(buffer_.size(), origin_, shape_, strides_);
  }

  /// Row-major.
  Tensor(Buffer<T> buffer, const Shape& shape)
      : Tensor(std::move(buffer), shape, row_major(shape)) {}

  friend auto kernel_arguments(const Tensor& tensor) {
    return std::tuple_cat(std::tie(tensor.buffer_, tensor.origin_), tensor.shape_, tensor.strides_);
  }

 private:
  static Strides row_major(const Shape& shape) {
    Strides strides{};
    u64 stride = 1;
    for (std::size_t axis = rank; axis-- > 0;) {
      strides[axis] = static_cast<i64>(stride);
      stride *= shape[axis];
    }
    return strides;
  }

  Buffer<T> buffer_;
  Shape shape_;
  Strides strides_;
  u64 origin_;
};

}  // namespace variate
