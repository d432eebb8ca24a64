#pragma once

#include "variate/ir/front/element.hpp"
#include "variate/ir/front/line.hpp"

namespace variate {

/// Buffers may overlap. Only the interpreter and a checked kernel test an index against the size.
template <Scalar T, Access access>
class BufferParameter {
 public:
  static BufferParameter declare(std::string_view name) { return BufferParameter(name); }

  Value<u64> size(SourceLine where = SourceLine::here()) const { return buffer_.size(where); }

  auto operator[](const Index& index) const {
    if constexpr (access == Access::read) {
      return Value<T>(buffer_.load(index));
    } else {
      return Element<T>(buffer_, index);
    }
  }

  /// Lines may start at any element, and are fastest at a multiple of their size.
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

template <class T>
using In = BufferParameter<T, Access::read>;
template <class T>
using Out = BufferParameter<T, Access::write>;
template <class T>
using InOut = BufferParameter<T, Access::read_write>;

}  // namespace variate
