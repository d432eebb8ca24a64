#pragma once

#include <array>
#include <tuple>

#include "variate/ir/core/shape.hpp"
#include "variate/runtime/core/buffer.hpp"

namespace variate {

/// A buffer's elements with a shape, whose dtype and rank are chosen at run time.
class AnyTensor {
 public:
  /// `origin` is the place in the buffer of the element whose indices are all 0. Throws an
  /// InputError unless every element lies inside the buffer.
  AnyTensor(AnyBuffer buffer, const Shape& shape, const Strides& strides, u64 origin = 0);
  /// Row-major.
  AnyTensor(AnyBuffer buffer, const Shape& shape);
  /// The whole buffer, as one axis.
  AnyTensor(const AnyBuffer& buffer);

  const AnyBuffer& buffer() const { return buffer_; }
  DType dtype() const { return buffer_.dtype(); }
  const Shape& shape() const { return shape_; }
  const Strides& strides() const { return strides_; }
  u64 origin() const { return origin_; }

 private:
  AnyBuffer buffer_;
  Shape shape_;
  Strides strides_;
  u64 origin_;
};

/// What a kernel's TensorView takes.
template <Scalar T, std::size_t rank>
class Tensor : public AnyTensor {
 public:
  Tensor(const Buffer<T>& buffer, const std::array<u64, rank>& shape,
         const std::array<i64, rank>& strides, u64 origin = 0)
      : AnyTensor(buffer, Shape(shape), Strides(strides), origin) {}

  /// Row-major.
  Tensor(const Buffer<T>& buffer, const std::array<u64, rank>& shape)
      : AnyTensor(buffer, Shape(shape)) {}

  friend auto kernel_arguments(const Tensor& tensor) {
    std::array<u64, rank> shape{};
    std::array<i64, rank> strides{};
    std::ranges::copy(tensor.shape(), shape.begin());
    std::ranges::copy(tensor.strides(), strides.begin());
    return std::tuple_cat(std::tie(tensor.buffer()), std::tuple(tensor.origin()), shape, strides);
  }
};

}  // namespace variate
