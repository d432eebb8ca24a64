#pragma once

#include <algorithm>
#include <vector>

#include "variate/ir/front/value.hpp"

namespace variate {

template <class T>
class LineOperand;

/// A short vector of 1 to 16 values, which is loaded or stored in one access. The size is comptime.
/// Operations work element by element, and a scalar beside a line stands for every element.
template <class T>
class Line : public Operations<T, Line, LineOperand> {
 public:
  Line() = default;
  Line(const Line&) = default;
  ~Line() = default;
  Line& operator=(const Line&) & = default;

  /// Gives an untyped line its type. Throws a KernelError if it has another dtype.
  explicit Line(AnyValue value, SourceLine where = SourceLine::here())
      : value_(ir::expect_type(value, {dtype_of<T>(), value.type().width}, where)) {}

  Line(const std::vector<Value<T>>& elements, SourceLine where = SourceLine::here()) {
    std::vector<AnyValue> values;
    values.reserve(elements.size());
    for (const Value<T>& element : elements) {
      values.push_back(element.any());
    }
    value_ = ir::make_line(values, where);
  }

  Line(std::initializer_list<Value<T>> elements, SourceLine where = SourceLine::here())
      : Line(std::vector<Value<T>>(elements), where) {}

  template <Yields<Line> Source>
  Line(const Source& source, SourceLine where = SourceLine::here())
      : Line(source.read(where).value_) {}

  /// The line of `element(0)` to `element(size - 1)`.
  template <class Element>
  static Line generate(int size, const Element& element, SourceLine where = SourceLine::here()) {
    std::vector<Value<T>> elements;
    elements.reserve(size > 0 ? size : 0);
    for (int k = 0; k < size; ++k) {
      elements.push_back(element(k));
    }
    return Line(elements, where);
  }

  int size() const { return value_.type().width; }

  /// One element. An index that is a Value is clamped to the last element, comptime or not.
  Value<T> operator[](const Operand<u32>& index) const {
    if (const std::optional<u64> known = ir::constant_bits(index.value, index.where)) {
      const u64 place = index.is_literal ? *known : std::min<u64>(*known, size() - 1);
      return Value<T>(ir::extract(value_, static_cast<int>(place), index.where));
    }
    return Value<T>(ir::pick(value_, index.value, index.where));
  }

  /// The same line, under this name in generated source.
  Line named(std::string_view name, SourceLine where = SourceLine::here()) const {
    ir::set_name(value_, name, where);
    return *this;
  }

  /// The same line, with its type known only at run time.
  AnyValue any() const { return value_; }
  Line read(SourceLine /*where*/) const { return *this; }

 private:
  ir::Declaration declaration_;
  AnyValue value_;
};

/// Internal: anything that can stand for a `Line<T>`.
template <class T>
class LineOperand : public Located {
 public:
  template <LiteralOf<T> Number>
  LineOperand(Number number, SourceLine line = SourceLine::here())
      : Located{ir::literal_of<T>(number, line), line} {}

  template <class Source>
    requires Yields<Source, Line<T>> || Yields<Source, Value<T>>
  LineOperand(const Source& source, SourceLine line = SourceLine::here())
      : Located{source.read(line).any(), line} {}
};

/// A line of values whose dtype is chosen at run time.
inline AnyValue make_line(const std::vector<AnyValue>& elements,
                          SourceLine where = SourceLine::here()) {
  return ir::make_line(elements, where);
}

/// Chooses between two literals for each element of a line of bools.
template <std::same_as<Line<bool>> Mask, class A, Literals<A> B, class T = std::common_type_t<A, B>>
Line<T> select(const Mask& condition, A if_true, B if_false,
               SourceLine where = SourceLine::here()) {
  return select(condition, Line<T>({Value<T>(if_true, where)}, where), Value<T>(if_false, where));
}

/// Converts each element, as `cast` of a Value does.
template <Scalar To, class From>
Line<To> cast(const Line<From>& line, SourceLine where = SourceLine::here()) {
  return Line<To>(ir::change_type(ir::Op::convert, dtype_of<To>(), line.any(), where));
}

/// Reinterprets each element's bits as another type of the same size.
template <Scalar To, class From>
Line<To> bit_cast(const Line<From>& line, SourceLine where = SourceLine::here()) {
  return Line<To>(ir::change_type(ir::Op::bit_cast, dtype_of<To>(), line.any(), where));
}

}  // namespace variate
