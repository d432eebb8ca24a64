#pragma once

#include "variate/ir/front/assignments.hpp"
#include "variate/ir/front/line.hpp"
#include "variate/ir/options.hpp"

namespace variate {

/// A place in a buffer, counted in elements: any integer, widened to u64.
class Index : public Located {
 public:
  template <std::integral Number>
  Index(Number number, SourceLine line = SourceLine::here())
      : Located{ir::literal_of<u64>(number, line), line} {}

  template <std::convertible_to<AnyOperand> Source>
  Index(const Source& source, SourceLine line = SourceLine::here())
      : Located{widen(AnyOperand(source, line)), line} {}

 private:
  static AnyValue widen(const Located& index);
};

/// A buffer parameter whose dtype is chosen at run time. In, Out and InOut are its typed forms.
class AnyBufferParameter {
 public:
  /// A new parameter of the kernel being traced.
  AnyBufferParameter(std::string_view name, DType dtype, Access access);

  Value<u64> size(SourceLine where = SourceLine::here()) const;
  /// `count` elements from `index` on, as a scalar or a line.
  AnyValue load(const Index& index, int count = 1) const;
  void store(const Index& index, AnyValue value) const;

 private:
  void check_owner(SourceLine where) const;

  DType dtype_;
  u64 number_;
  u64 owner_;
};

/// An element of a buffer that can be written. Naming it in an expression loads it at that point.
template <class T>
class Element : public Operations<T, Value, Operand>, public Assignments<Element<T>, Operand<T>> {
 public:
  Element(const AnyBufferParameter& buffer, const Index& index) : buffer_(buffer), index_(index) {}
  Element(const Element&) = delete;
  ~Element() = default;

  Element& operator=(const Operand<T>& x) {
    write(x.value, x.where);
    return *this;
  }
  /// Copies the value, as for a C++ reference.
  Element& operator=(
      const Element& other) {  // NOLINT(bugprone-unhandled-self-assignment): harmless
    *this = Operand<T>(other, index_.where);
    return *this;
  }

  Value<T> read(SourceLine /*where*/) const { return Value<T>(buffer_.load(index_)); }
  void write(AnyValue value, SourceLine /*where*/) const { buffer_.store(index_, value); }

 private:
  AnyBufferParameter buffer_;
  Index index_;
};

/// Buffers may overlap. Only the interpreter checks an index against the size.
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
  explicit BufferParameter(std::string_view name) : buffer_(name, dtype_of<T>(), access) {}

  AnyBufferParameter buffer_;
};

template <class T>
using In = BufferParameter<T, Access::read>;
template <class T>
using Out = BufferParameter<T, Access::write>;
template <class T>
using InOut = BufferParameter<T, Access::read_write>;

}  // namespace variate
