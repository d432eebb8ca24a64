#pragma once

#include "variate/ir/front/any_array.hpp"
#include "variate/ir/front/assignments.hpp"

namespace variate {

/// An element of an array that can be written. It is loaded where it is indexed, and only there can
/// it be assigned: under a name, as in `auto old = y[i]`, it is a value like that of an In.
template <class T>
class Element : public Operations<T, Value, Operand>, public Assignments<Element<T>&&, Operand<T>> {
 public:
  Element(const AnyArray& array, const Index& index) : array_(array), index_(index) {
    if (array.is_readable(index.where)) {
      loaded_ = array.load(index);  // It is dropped if nothing uses it.
    }
  }
  Element(const Element&) = delete;
  ~Element() = default;

  Element& operator=(const Operand<T>& x) && {
    write(x.value, x.where);
    return *this;
  }
  /// Copies the value, as for a C++ reference.
  Element& operator=(const Element& other) && {  // NOLINT(bugprone-unhandled-self-assignment)
    write(other.read(index_.where).any(), index_.where);
    return *this;
  }

  /// Atomically combines the element with x, and returns its old value. It takes integers of 32
  /// and 64 bits, and in fast math it also adds an f32 or an f64.
  Value<T> atomic(Atomic operation, const Operand<T>& x) const {
    return Value<T>(array_.update(operation, index_, {x.value}));
  }
  /// Atomically sets the element to x if it equals `expected`, and returns its old value.
  Value<T> compare_exchange(const Operand<T>& expected, const Operand<T>& x) const {
    return Value<T>(array_.update(Atomic::compare_exchange, index_, {x.value, expected.value}));
  }

  /// Internal: operators call these two.
  Value<T> read(SourceLine /*where*/) const {
    return Value<T>(loaded_ ? *loaded_ : array_.load(index_));
  }
  void write(AnyValue value, SourceLine /*where*/) {
    array_.store(index_, value);
    loaded_ = value;
  }

 private:
  AnyArray array_;
  Index index_;
  /// Empty for an Out, whose load is refused.
  std::optional<AnyValue> loaded_;
};

}  // namespace variate
