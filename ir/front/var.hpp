#pragma once

#include "variate/ir/front/assignments.hpp"
#include "variate/ir/front/line.hpp"

namespace variate {

/// A local of one invocation: the only way for a value to leave a branch or to reach a loop's next
/// iteration. Naming it in an expression reads it at that point. As in C++, a copy is another
/// local.
template <class T>
class Var : public Operations<T, Value, Operand>, public Assignments<Var<T>&, Operand<T>> {
 public:
  template <std::convertible_to<Operand<T>> Initial>
  Var(const Initial& initial, std::string_view name = {}, SourceLine where = SourceLine::here())
      : local_(ir::declare_local(Operand<T>(initial, where).value, name, where)) {}

  /// Starts at 0.
  Var() : Var(T{}) {}
  Var(const Var& other, SourceLine where = SourceLine::here())
      : Var(other.read(where), {}, where) {}
  ~Var() = default;

  Var& operator=(const Operand<T>& x) {
    write(x.value, x.where);
    return *this;
  }
  /// Copies the value. A const parameter would make assignments ambiguous, through a temporary Var.
  Var& operator=(Var& other) {
    *this = Operand<T>(other);
    return *this;
  }

  /// The value that it holds at this point.
  Value<T> read(SourceLine where = SourceLine::here()) const {
    return Value<T>(ir::read_local(local_, where));
  }
  /// Internal: compound assignments call this.
  void write(AnyValue value, SourceLine where) const { ir::write_local(local_, value, where); }

 private:
  AnyValue local_;
};

/// A local that holds a line, of the size that it starts with.
template <class T>
class Var<Line<T>> : public Operations<T, Line, LineOperand>,
                     public Assignments<Var<Line<T>>&, LineOperand<T>> {
 public:
  Var(const Line<T>& initial, std::string_view name = {}, SourceLine where = SourceLine::here())
      : local_(ir::declare_local(initial.any(), name, where)) {}

  Var(const Var& other, SourceLine where = SourceLine::here())
      : Var(other.read(where), {}, where) {}
  ~Var() = default;

  Var& operator=(const LineOperand<T>& x) {
    write(x.value, x.where);
    return *this;
  }
  Var& operator=(Var& other) {
    *this = LineOperand<T>(other);
    return *this;
  }

  Line<T> read(SourceLine where = SourceLine::here()) const {
    return Line<T>(ir::read_local(local_, where));
  }
  void write(AnyValue value, SourceLine where) const { ir::write_local(local_, value, where); }

 private:
  AnyValue local_;
};

}  // namespace variate
