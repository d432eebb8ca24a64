#pragma once

#include "variate/ir/front/element.hpp"
#include "variate/ir/front/line.hpp"

namespace variate {

/// A buffer as a kernel sees it. Write it as In, Out or InOut.
/// Buffers may overlap. Only the interpreter and a checked kernel test an index against the size.
template <Scalar T, Access access>
class BufferParameter {
 public:
  /// Declares a new parameter of the kernel being traced.
  static BufferParameter declare(std::string_view name) { return BufferParameter(name); }

  /// The number of elements.
  Value<u64> size(SourceLine where = SourceLine::here()) const { return buffer_.size(where); }

  /// A Value for an In, and otherwise an Element, which can be assigned.
  auto operator[](const Index& index) const {
    if constexpr (access == Access::read) {
      return Value<T>(buffer_.load(index));
    } else {
      return Element<T>(buffer_, index);
    }
  }

  /// Loads or stores consecutive elements. A line may start anywhere, and is fastest at a multiple
  /// of its size.
  Line<T> load_line(const Index& first, int size) const {
    return Line<T>(buffer_.load(first, size));
  }
  void store_line(const Index& first, const Line<T>& line) const {
    buffer_.store(first, line.any());
  }

 private:
  explicit BufferParameter(std::string_view name)
      : buffer_(AnyArray::buffer(name, dtype_of<T>(), access)) {}

  AnyArray buffer_;
};

/// A buffer that the kernel only reads.
template <class T>
using In = BufferParameter<T, Access::read>;
/// A buffer that the kernel only writes.
template <class T>
using Out = BufferParameter<T, Access::write>;
/// A buffer that the kernel reads and writes, or updates atomically.
template <class T>
using InOut = BufferParameter<T, Access::read_write>;

}  // namespace variate
